#include "tests/unit/properties/support/invent.h"

typedef struct shape {
	uint64_t lines, names, growth; /* The most of each. Growth is the frames a line adds. */
} shape;

static void add_piece(dice *d, fg_buffer *name, alphabet names)
{
	static const char *const printable[] = {
		"\"", "'", "\\", "<",	 ">", "&",   "&amp", "]]>", "<!--",  "(",	")",
		"()", "[", "]",	 "{",	 "}", ",",   ":",    "::",  "%s",    "$1",	"#",
		"`",  "|", "é",	 "漢字", "🔥", "\\n", "x y",  "x 7", "x 1.5", "\\u0041", "/",
	};
	static const char *const awkward[] = {
		" ",
		"\t",
		"\r",
		"# ",
		" 12",
		"# fg: unit=x",
		"_[k]",
		"_[j]",
		"_[i]",
		"_[w]",
		"_[x]",
		" -3",
		" 1e9",
		"\x1b[2J",
		"\xef\xbb\xbf",
		"\xed\xa0\x80",
		"\xc3",
		"-41",
		"_ZN1a1bEv",
		"0x7f00",
		"\xe2\x80\xae\xe2\x80\xac",
	};
	const char byte = (char)roll(d, 256);

	switch (roll(d, names == ANY_BYTES ? 5 : names == PRINTABLE ? 3 : 2)) {
	case 2:
		fg_buffer_add_text(name, PICK(d, printable));
		break;
	case 3:
		fg_buffer_add_text(name, PICK(d, awkward));
		break;
	case 4:
		fg_buffer_add(name,
			      byte == ';' || byte == '\n' ? FG_STR("\0") : (fg_str){&byte, 1});
		break;
	default:
		fg_buffer_add_char(name, "abcdeQZ_19"[roll(d, 10)]);
	}
}

/* A name follows from its number, so that it can come again. */
static void add_name(fg_buffer *out, uint64_t number, alphabet names)
{
	dice d = {number};
	const uint64_t longest = roll(&d, 30) == 0 ? 200 : 5;

	if (names != ANY_BYTES)
		fg_buffer_add_char(out, "fgh"[roll(&d, 3)]);
	for (uint64_t pieces = roll(&d, longest); pieces > 0; pieces--)
		add_piece(&d, out, names);
}

static fg_weight invent_weight(dice *d, uint64_t heaviest, unsigned decimals)
{
	uint64_t step = FG_WEIGHT_ONE;

	for (uint64_t digits = roll(d, decimals + 1); digits > 0; digits--)
		step /= 10;
	const uint64_t whole = roll(d, heaviest) >> (roll(d, 2) ? roll(d, 64) : 0);
	const uint64_t fraction = roll(d, FG_WEIGHT_ONE / step) * step;

	return (fg_weight){whole + (fraction == 0), fraction};
}

/* Starts `text` with some callers of an earlier stack, or with none. */
static void add_callers(dice *d, fg_buffer *text, const stacks *list)
{
	if (list->count == 0)
		return;
	const fg_str earlier = list->items[roll(d, list->count)].text;
	const char *end = memrchr(earlier.data, ';', roll(d, earlier.len + 1));

	if (roll(d, 4) == 0) {
		fg_buffer_add(text, earlier);
		fg_buffer_add_char(text, ';');
	} else if (end) {
		fg_buffer_add(text, (fg_str){earlier.data, (size_t)(end - earlier.data) + 1});
	}
}

stacks invent_stacks(dice *d, recipe wanted)
{
	static const shape shapes[] = {{2, 2, 2},   {6, 3, 3},	{12, 8, 4},   {12, 8, 4},
				       {40, 20, 4}, {40, 5, 2}, {4, 10, 400}, {MOST_LINES, 400, 1}};
	const shape most = PICK(d, shapes);
	const uint64_t lines = 1 + roll(d, most.lines), first_name = roll(d, UINT32_MAX);
	const uint64_t limit = wanted.heaviest ? wanted.heaviest : UINT64_MAX / lines;
	const uint64_t heaviest = limit > 100 && roll(d, 2) ? 100 : limit;
	const unsigned decimals = roll(d, 2) ? wanted.decimals : 0;
	stacks list = {.columns = wanted.two_columns ? 1 + roll(d, 2) : 1};
	fg_buffer text = {0};

	while (list.count < lines) {
		fg_weight weights[FG_MOST_COLUMNS] = {{0}};

		text.len = 0;
		add_callers(d, &text, &list);
		for (uint64_t frames = roll(d, most.growth + 1) + (text.len == 0); frames > 0;
		     frames--) {
			add_name(&text, first_name + roll(d, most.names), wanted.names);
			fg_buffer_add_char(&text, ';');
		}
		text.len--;
		for (size_t column = 0; column < list.columns; column++)
			if (!wanted.zeros || list.count == 0 || roll(d, 8) != 0)
				weights[column] = invent_weight(d, heaviest, decimals);
		stacks_add(&list, fg_buffer_str(&text), weights);
	}
	fg_buffer_free(&text);
	return list;
}
