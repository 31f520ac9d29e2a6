/* The XML of `xctrace export`. A value is spelled out once with an id; later rows refer to it. */
#include <stdlib.h>

#include "collapse/builder.h"
#include "collapse/decode/xml.h"
#include "collapse/formats/table.h"
#include "collapse/metrics.h"
#include "lib/base/array.h"
#include "lib/base/scan.h"
#include "lib/names/rust.h"

typedef enum tag {
	OTHER,
	ROW,
	TIME,
	THREAD,
	STATE,
	WEIGHT,
	CYCLES,
	BACKTRACE,
	TAGGED,
	FRAME,
	BINARY,
	SOURCE,
	PATH,
	ADDRESSES,
	SCHEMA,
	TAG_COUNT,
} tag;

static const char *const tag_names[TAG_COUNT] = {
	"",	  "row",	  "sample-time", "thread",	     "thread-state",
	"weight", "cycle-weight", "backtrace",	 "tagged-backtrace", "frame",
	"binary", "source",	  "path",	 "text-addresses",   "schema",
};

#define WITH_XPATH "with --xpath '//table[@schema=\"time-profile\"]'"

enum {
	MOST_DEPTH = 32
};

/* By its tag: a number, a node, a frame, or one of `texts`. */
typedef struct value {
	uint64_t number;
	tag tag;
} value;

typedef struct open_element {
	value value;
	uint32_t id; /* In `ids`, or FG_NONE. */
	bool is_reference;
} open_element;

typedef struct xctrace_reader {
	fg_builder *builder;
	fg_error *error;
	fg_status status;
	fg_strings ids, texts;
	value *values; /* By id. */
	size_t value_capacity, depth;
	open_element path[MOST_DEPTH];
	uint64_t latest[TAG_COUNT]; /* In this row. */
	bool seen[TAG_COUNT];
	fg_buffer text, name, scratch;
	tag weighed_by; /* ROW counts rows; OTHER until the first one. */
	fg_weight idle;
	uint64_t samples, first_duration;
	fg_buffer schema; /* The name of the first table. */
	bool has_rows, has_stacks, uneven;
} xctrace_reader;

static bool probe_xctrace(fg_head head)
{
	return fg_str_starts_with(fg_str_trim(head.bytes), FG_STR("<")) &&
	       (fg_str_contains(head.bytes, FG_STR("<trace-query-result")) ||
		fg_str_contains(head.bytes, FG_STR("<trace-toc")));
}

static bool refuse(xctrace_reader *x, const char *cause)
{
	x->status = fg_input_fail(x->builder->reading->input, x->error, "%s", cause);
	return false;
}

static bool run_out(xctrace_reader *x)
{
	x->status = fg_fail_memory(x->error);
	return false;
}

static uint64_t number_of(fg_str text)
{
	fg_weight weight;

	return fg_weight_parse(fg_str_trim(text), &weight) == FG_WEIGHT_VALID ? weight.whole
									      : UINT64_MAX;
}

/* Several runs of one table add up; the rows of different tables mean different things. */
static bool start_table(xctrace_reader *x, fg_str schema)
{
	if (x->schema.len == 0)
		fg_buffer_add(&x->schema, schema);
	if (x->schema.failed)
		return run_out(x);
	return fg_str_equal(fg_buffer_str(&x->schema), schema) ||
	       refuse(x, "a different table starts here; export one " WITH_XPATH);
}

static bool define(xctrace_reader *x, open_element *e, const fg_xml_element *xml)
{
	const fg_str id = fg_xml_attribute(xml, "id");

	if (id.len > 0) {
		e->id = fg_strings_intern(&x->ids, id);
		if (e->id == FG_NONE || !FG_RESERVE(x->values, x->value_capacity, x->ids.count))
			return run_out(x);
		x->values[e->id] = (value){0};
	}
	x->text.len = 0;
	if (e->value.tag == ROW) {
		memset(x->seen, 0, sizeof x->seen);
	} else if (e->value.tag == FRAME) {
		fg_str name = fg_xml_attribute_text(xml, "name", &x->scratch);

		x->name.len = 0;
		if (!fg_rust_name_tidy(&x->name, name))
			fg_buffer_add(&x->name, name.len ? name : fg_xml_attribute(xml, "addr"));
		x->seen[BINARY] = x->seen[SOURCE] = x->seen[PATH] = false;
	} else if (e->value.tag == BINARY) {
		e->value.number = fg_strings_intern(
			&x->texts, fg_xml_attribute_text(xml, "name", &x->scratch));
	} else if (e->value.tag == SOURCE) {
		e->value.number = number_of(fg_xml_attribute(xml, "line"));
	} else if (e->value.tag == THREAD) {
		e->value.number = e->id;
	}
	return true;
}

static bool on_open(void *context, const fg_xml_element *xml)
{
	xctrace_reader *x = context;
	tag found = TAG_COUNT - 1;

	if (x->depth == MOST_DEPTH)
		return refuse(x, "elements are nested too deeply for an xctrace export");
	if (x->depth == 0 && strcmp(xml->name, "trace-query-result") != 0)
		return refuse(x, "this holds no samples; export them " WITH_XPATH);
	while (found != OTHER && strcmp(xml->name, tag_names[found]) != 0)
		found--;
	const fg_str reference = fg_xml_attribute(xml, "ref");
	open_element *e = &x->path[x->depth++];

	*e = (open_element){.value.tag = found, .id = FG_NONE, .is_reference = reference.len > 0};
	if (found == OTHER)
		return true;
	if (found == SCHEMA)
		return start_table(x, fg_xml_attribute(xml, "name"));
	if (found == ADDRESSES)
		return refuse(x, "these stacks are bare addresses; export the time-profile table "
				 "with Xcode 14.3 or later");
	if (!e->is_reference)
		return define(x, e, xml);
	const uint32_t id = fg_strings_find(&x->ids, reference);

	if (id == FG_NONE || x->values[id].tag != found)
		return refuse(x, "an element refers to an id that no earlier one of its kind has");
	e->value = x->values[id];
	return true;
}

static bool on_text(void *context, fg_str text)
{
	xctrace_reader *x = context;

	fg_buffer_add(&x->text, text);
	return true;
}

static fg_status choose_metric(xctrace_reader *x)
{
	const bool cycles = x->seen[CYCLES];
	const fg_metric metrics[] = {
		{.name = FG_STR("samples"), .unit = FG_STR("samples"), .same_samples = true},
		{.name = cycles ? FG_STR("cycles") : FG_STR("time"),
		 .unit = cycles ? FG_STR("cycles") : FG_STR("nanoseconds"),
		 .same_samples = true},
	};
	size_t chosen = 0;
	const fg_status status = fg_reading_choose_metric(x->builder->reading, metrics,
							  cycles || x->seen[WEIGHT] ? 2 : 1, cycles,
							  &chosen, x->error);

	x->weighed_by = chosen == 0 ? ROW : cycles ? CYCLES : WEIGHT;
	fg_builder_measure(x->builder, chosen ? metrics[chosen].name : FG_STR(""),
			   metrics[chosen].unit, chosen > 0);
	return status;
}

static uint64_t latest_or(const xctrace_reader *x, tag wanted, uint64_t otherwise)
{
	return x->seen[wanted] ? x->latest[wanted] : otherwise;
}

static bool end_row(xctrace_reader *x)
{
	if (x->weighed_by == OTHER)
		x->status = choose_metric(x);
	if (x->status != FG_OK)
		return false;
	const uint64_t weight = x->weighed_by == ROW ? 1 : latest_or(x, x->weighed_by, UINT64_MAX);
	const fg_moment moment = {latest_or(x, TIME, FG_NO_TIME),
				  (uint32_t)latest_or(x, THREAD, 0)};

	if (weight == UINT64_MAX)
		return refuse(x, "a row has no readable weight");
	x->has_rows = true;
	x->has_stacks |= x->seen[BACKTRACE] || x->seen[TAGGED];
	if (latest_or(x, STATE, false) && !x->builder->reading->options->idle)
		return fg_weight_add(&x->idle, fg_weight_of(weight)) ||
		       refuse(x, "the weights add up to more than can be held");
	if (x->samples++ == 0)
		x->first_duration = latest_or(x, WEIGHT, 0);
	x->uneven |= x->weighed_by == ROW && latest_or(x, WEIGHT, 0) != x->first_duration;
	x->status = fg_builder_add_samples(
		x->builder, (uint32_t)latest_or(x, TAGGED, latest_or(x, BACKTRACE, FG_ROOT)),
		fg_weight_of(weight), 1, moment, x->error);
	return x->status == FG_OK;
}

static fg_str latest_text(const xctrace_reader *x, tag wanted)
{
	const uint64_t text = latest_or(x, wanted, FG_NONE);

	return text < x->texts.count ? x->texts.items[text] : FG_STR("");
}

/* What an element that is spelled out comes to. */
static uint64_t evaluate(xctrace_reader *x, value v)
{
	const fg_str text = fg_str_trim(fg_buffer_str(&x->text));
	const uint64_t line = latest_or(x, SOURCE, 0);

	switch (v.tag) {
	case TIME:
	case WEIGHT:
	case CYCLES:
		return number_of(text);
	case STATE: /* Whether it waits. */
		return fg_scan_is_any(text, FG_LIST("Blocked", "Idle", "Waiting"));
	case PATH:
		return fg_strings_intern(&x->texts, text);
	case FRAME:
		return fg_builder_frame(x->builder,
					&(fg_location){.name = fg_buffer_str(&x->name),
						       .module = latest_text(x, BINARY),
						       .file = latest_text(x, PATH),
						       .line = line == UINT64_MAX ? 0 : line});
	case BACKTRACE:
		return fg_builder_end_stack(x->builder, FG_ROOT, FG_LEAF_FIRST);
	case TAGGED: /* It holds a backtrace, or the frames themselves. */
		return latest_or(x, BACKTRACE,
				 fg_builder_end_stack(x->builder, FG_ROOT, FG_LEAF_FIRST));
	default:
		return v.number;
	}
}

static bool on_close(void *context)
{
	xctrace_reader *x = context;
	open_element *e = &x->path[--x->depth];

	if (x->text.failed || x->name.failed || x->scratch.failed)
		return run_out(x);
	if (e->value.tag == ROW)
		return end_row(x);
	if (!e->is_reference)
		e->value.number = evaluate(x, e->value);
	if ((e->value.tag == BINARY || e->value.tag == PATH) && e->value.number == FG_NONE)
		return run_out(x);
	if (e->id != FG_NONE)
		x->values[e->id] = e->value;
	if (e->value.tag == FRAME)
		fg_builder_push(x->builder, (uint32_t)e->value.number);
	x->latest[e->value.tag] = e->value.number;
	x->seen[e->value.tag] = true;
	return x->depth > 0;
}

static fg_status read_xctrace(fg_builder *builder, fg_error *error)
{
	fg_reading *reading = builder->reading;
	xctrace_reader x = {builder, .error = error};
	fg_status status = fg_xml_read_part(
		reading, &(fg_xml_handlers){on_open, on_text, on_close, &x}, error);

	status = x.status != FG_OK ? x.status : status;
	if (status == FG_OK && x.has_rows && !x.has_stacks)
		status = fg_fail(error, FG_BAD_INPUT,
				 "this table has no stacks; export them " WITH_XPATH);
	if (status == FG_OK && x.uneven)
		fg_note(reading->notes, "counted each row as one sample, but they differ in "
					"length; --metric time weighs them");
	if (status == FG_OK)
		fg_reading_note_left_out(reading, builder->profile, x.idle, "waiting threads",
					 "--idle keeps them");
	fg_strings_free(&x.ids);
	fg_strings_free(&x.texts);
	fg_buffer_free(&x.schema);
	fg_buffer_free(&x.text);
	fg_buffer_free(&x.name);
	fg_buffer_free(&x.scratch);
	free(x.values);
	return status;
}

const fg_reader fg_reader_xctrace = {
	.name = "xctrace",
	.description = "XML from xctrace export",
	.probe = probe_xctrace,
	.build = read_xctrace,
};
