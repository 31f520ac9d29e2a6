#include "lib/cli/help.h"

enum {
	HELP_COLUMN = 28,
	LINE_WIDTH = 80,
	LONGEST_NAME = 40,
};

static void write_option(fg_buffer *out, const fg_option *option)
{
	size_t line_start = out->len;
	fg_str rest = fg_str_of(option->help), word;

	if (option->letter)
		fg_buffer_printf(out, "  -%c%s", option->letter, option->name ? ", " : "");
	if (option->name)
		fg_buffer_printf(out, "%s--%s", option->letter ? "" : "      ", option->name);
	if (option->value)
		fg_buffer_printf(out, " %s", option->value);

	for (bool first = true; fg_str_next_field(&rest, ' ', &word); first = false) {
		size_t column = out->len - line_start;

		if (first ? column + 2 > HELP_COLUMN : column + 1 + word.len > LINE_WIDTH) {
			fg_buffer_add_char(out, '\n');
			line_start = out->len;
			column = 0;
		}
		fg_buffer_printf(out, "%*s", column < HELP_COLUMN ? (int)(HELP_COLUMN - column) : 1,
				 "");
		fg_buffer_add(out, word);
	}
	fg_buffer_add_char(out, '\n');
}

void fg_help_write(fg_buffer *out, const char *tool, const fg_command *command,
		   const fg_option_group *groups)
{
	fg_buffer_printf(out, "Usage: %s %s\n\n%s", tool, command->usage, command->summary);
	for (const fg_option_group *group = groups; group->options; group++) {
		if (group->title)
			fg_buffer_printf(out, "\n%s:\n", group->title);
		for (const fg_option *option = group->options; option->set; option++)
			if (fg_option_is_offered(groups, option))
				write_option(out, option);
	}
	fg_buffer_printf(out, "\nExamples:\n%s", command->examples);
}

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Edit distance, in which swapping two neighbours is one edit. */
static size_t distance(fg_str a, fg_str b)
{
	size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];

	if (a.len > LONGEST_NAME || b.len > LONGEST_NAME)
		return SIZE_MAX;
	for (size_t i = 0; i <= a.len; i++) {
		for (size_t j = 0; j <= b.len; j++) {
			if (i == 0 || j == 0) {
				cost[i][j] = i + j;
				continue;
			}
			cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
					     cost[i - 1][j - 1] + (a.data[i - 1] != b.data[j - 1]));
			if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] &&
			    a.data[i - 2] == b.data[j - 1])
				cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[a.len][b.len];
}

const char *fg_help_suggest(const fg_option_group *groups, fg_str typed)
{
	size_t nearest = typed.len < 3 ? 0 : typed.len < 6 ? 2 : 3;
	const char *likely = NULL;

	for (const fg_option_group *group = groups; group->options; group++) {
		for (const fg_option *option = group->options; option->set; option++) {
			if (!option->name)
				continue;
			fg_str name = fg_str_of(option->name);
			size_t edits = fg_str_starts_with(name, typed) ? 1 : distance(name, typed);

			if (edits < nearest) {
				nearest = edits;
				likely = option->name;
			}
		}
	}
	return likely;
}
