/* Between two rules stand a sample's labels, its weight with its leaf, and then its callers. */
#include "collapse/formats/pprof/traces.h"

#include "collapse/builder.h"
#include "lib/base/array.h"
#include "lib/base/scan.h"

#define RULE FG_STR("-----------+-----------")

enum {
	MOST_HEADER_LINES = 32
};

static const struct suffix {
	const char *text, *unit;
	uint64_t size;
} suffixes[] = {
	{"", "samples", 1},
	{"ns", "nanoseconds", 1},
	{"us", "nanoseconds", 1000},
	{"ms", "nanoseconds", 1000000},
	{"s", "nanoseconds", 1000000000},
	{"mins", "nanoseconds", 60000000000},
	{"hrs", "nanoseconds", 3600000000000},
	{"B", "bytes", 1},
	{"kB", "bytes", UINT64_C(1) << 10},
	{"MB", "bytes", UINT64_C(1) << 20},
	{"GB", "bytes", UINT64_C(1) << 30},
	{"TB", "bytes", UINT64_C(1) << 40},
	{"PB", "bytes", UINT64_C(1) << 50},
};

typedef struct traces {
	fg_builder builder;
	fg_buffer type;
	const char *unit; /* NULL until a weight other than 0 is seen. */
	fg_weight weight;
	bool in_body, in_stack, rounded;
} traces;

bool fg_pprof_is_traces(fg_head head)
{
	fg_str line;

	for (size_t i = 0; i < MOST_HEADER_LINES && fg_head_next_line(&head, &line); i++)
		if (fg_str_starts_with(fg_str_trim(line), RULE))
			return true;
	return false;
}

static void push_frame(traces *self, fg_str name)
{
	const fg_str mark = FG_STR(" (inline)");
	fg_location location = {.name = name};

	if (fg_str_ends_with(name, mark)) {
		location.name.len -= mark.len;
		location.kind = FG_KIND_INLINED;
	}
	fg_builder_push(&self->builder, fg_builder_frame(&self->builder, &location));
}

/* `word` is such as "1.25s". */
static fg_status read_weight(traces *self, fg_str word, fg_error *error)
{
	const fg_reading *reading = self->builder.reading;
	size_t digits = word.len, i = 0;

	while (digits > 0 && fg_is_letter(word.data[digits - 1]))
		digits--;
	while (i < FG_COUNT_OF(suffixes) &&
	       !fg_str_equal(fg_str_from(word, digits), fg_str_of(suffixes[i].text)))
		i++;
	if (i == FG_COUNT_OF(suffixes) ||
	    fg_weight_parse(fg_str_slice(word, 0, digits), &self->weight) != FG_WEIGHT_VALID)
		return fg_input_fail(reading->input, error,
				     "expected a weight of 0 or more, such as 10ms, but found %s",
				     fg_excerpt_of(word).text);
	if (fg_weight_is_zero(self->weight))
		return FG_OK;
	if (self->unit && strcmp(self->unit, suffixes[i].unit) != 0)
		return fg_input_fail(reading->input, error, "a weight in %s follows one in %s",
				     suffixes[i].unit, self->unit);
	self->unit = suffixes[i].unit;
	self->rounded |= self->weight.fraction != 0;

	const long double exact = ((long double)self->weight.whole +
				   (long double)self->weight.fraction / FG_WEIGHT_ONE) *
				  (long double)suffixes[i].size;

	if (exact >= 0x1p63L)
		return fg_input_fail(reading->input, error,
				     "the weight passes 2^63, the most that pprof holds");
	self->weight = fg_weight_of((uint64_t)(exact + 0.5L));
	return FG_OK;
}

static fg_status end_sample(traces *self, fg_error *error)
{
	const bool weighs = self->in_stack && !fg_weight_is_zero(self->weight);

	self->in_body = true;
	self->in_stack = false;
	if (!weighs)
		return FG_OK;
	return fg_builder_add(&self->builder,
			      fg_builder_end_stack(&self->builder, FG_ROOT, FG_LEAF_FIRST),
			      self->weight, FG_UNTIMED, error);
}

static fg_status read_line(traces *self, fg_str whole, fg_error *error)
{
	const fg_str line = fg_str_trim(whole);
	fg_status status = FG_OK;
	fg_str name = line;

	if (fg_str_starts_with(line, RULE))
		return end_sample(self, error);
	if (!self->in_body && fg_str_starts_with(line, FG_STR("Type: ")))
		fg_buffer_add(&self->type, fg_str_from(line, strlen("Type: ")));
	if (!self->in_body || line.len == 0)
		return FG_OK;
	if (!self->in_stack) {
		const fg_str word = fg_scan_take_word(&name);

		if (fg_str_contains(line, FG_STR(":  ")) || fg_str_ends_with(word, FG_STR(":")))
			return FG_OK; /* A label. */
		if (!fg_is_one_of(line.data[0], "-0123456789")) {
			fg_reading_skip(self->builder.reading, line,
					"expected a label or a weight");
			return FG_OK;
		}
		status = read_weight(self, word, error);
		self->in_stack = true;
	} else if (!fg_is_blank(whole.data[0])) {
		fg_reading_skip(self->builder.reading, line, "expected an indented frame");
		return FG_OK;
	}
	if (!fg_weight_is_zero(self->weight))
		push_frame(self, name);
	return status;
}

fg_status fg_pprof_read_traces(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	traces self = {0};
	fg_status status = fg_builder_start(&self.builder, reading, profile, error);
	bool stump = false;

	for (fg_str line; status == FG_OK && fg_input_next_line(reading->input, &line);) {
		stump = reading->input->unterminated && !fg_str_starts_with(line, RULE);
		if (!stump)
			status = read_line(&self, line, error);
	}
	if (status == FG_OK && self.type.failed)
		status = fg_fail_memory(error);
	if (status == FG_OK) {
		if (self.in_stack || stump)
			fg_reading_cut(reading, "in the middle of a stack");
		fg_builder_measure(&self.builder, fg_buffer_str(&self.type),
				   fg_str_of(self.unit ? self.unit : "samples"), true);
		if (self.rounded)
			fg_note(reading->notes, "pprof -traces rounds weights to two decimals; the "
						"profile itself has the exact ones");
		if (reading->options->label_roots.count + reading->options->label_filters.count > 0)
			status = fg_fail(error, FG_BAD_INPUT,
					 "--label and --label-root need the profile itself, not "
					 "pprof -traces");
	}
	fg_buffer_free(&self.type);
	fg_builder_free(&self.builder);
	return status;
}
