/* speedscope's own format: shared frames, and profiles of samples or of open and close events. */
#include <inttypes.h>
#include <stdlib.h>

#include "collapse/formats/json/graft.h"
#include "collapse/formats/json/series.h"
#include "collapse/formats/json/values.h"
#include "collapse/formats/table.h"
#include "collapse/metrics.h"
#include "lib/base/array.h"

enum {
	TIME,
	BYTES,
	COUNT,
	METRIC_COUNT,
};

typedef struct unit {
	const char *name;
	size_t metric;
	uint64_t size; /* In the metric's finest unit. */
} unit;

static const unit units[] = {
	{"none", COUNT, 1},
	{"bytes", BYTES, 1},
	{"nanoseconds", TIME, 1},
	{"microseconds", TIME, 1000},
	{"milliseconds", TIME, 1000000},
	{"seconds", TIME, 1000000000},
};

/* Added to the times of events, so that negative ones subtract exactly too. */
#define ORIGIN (UINT64_C(1) << 63)

/* One item of "profiles". */
typedef struct part {
	fg_series series;
	const unit *unit; /* NULL until it is read. */
	fg_weight total;
	double start;
	uint32_t open; /* The stack that the events so far leave open, since `now`. */
	fg_weight now;
} part;

typedef struct speedscope {
	fg_json json;
	fg_builder builder;
	fg_profile *shape; /* Only its nodes are used. Their frames are indices into `frames`. */
	uint32_t *frames;
	size_t frame_count, frame_capacity;
	part *parts;
	size_t part_count, part_capacity;
	fg_series_store store;
	bool lists_each_sample; /* Most writers merge samples, so their number says nothing. */
	fg_weight idle;
	fg_buffer name, file;
} speedscope;

static void read_frame(speedscope *self)
{
	fg_json *json = &self->json;
	fg_place place = {0};
	fg_str key;

	self->name.len = self->file.len = 0;
	while (fg_json_next_key(json, &key))
		if (FG_JSON_IS(key, "name"))
			fg_value_text(json, &self->name);
		else if (FG_JSON_IS(key, "file"))
			fg_value_text(json, &self->file);
		else if (FG_JSON_IS(key, "line") && fg_json_peek(json) == FG_JSON_NUMBER)
			place.line = fg_value_count(json);
	place.name = fg_buffer_str(&self->name);
	place.file = fg_buffer_str(&self->file);

	const uint32_t frame = fg_builder_frame(&self->builder, &place);

	if (fg_json_ok(json) &&
	    fg_json_check_memory(json,
				 frame != FG_NONE && FG_RESERVE(self->frames, self->frame_capacity,
								self->frame_count + 1)))
		self->frames[self->frame_count++] = frame;
}

static uint32_t read_frame_index(fg_json *json)
{
	const int64_t index = fg_json_integer(json);

	if (index < 0 || index >= FG_NONE)
		fg_json_fail(json, "%" PRId64 " is not the number of a frame", index);
	return (uint32_t)index;
}

static void read_sample(speedscope *self, part *into)
{
	fg_json *json = &self->json;
	uint32_t stack = FG_ROOT;

	if (fg_json_array(json))
		while (fg_json_next_item(json))
			stack = fg_profile_child(self->shape, stack, read_frame_index(json));
	fg_json_check_memory(json, stack != FG_NONE);
	fg_series_add_stack(&self->store, &into->series, stack);
}

static void add_weight(speedscope *self, part *into, fg_weight weight)
{
	if (!fg_weight_add(&into->total, weight))
		fg_json_fail(&self->json, "the weights are too large");
	fg_series_add_weight(&self->store, &into->series, weight);
}

static fg_weight read_instant(fg_json *json)
{
	bool negative;
	fg_weight instant = fg_value_signed(json, &negative);

	if (instant.whole >= ORIGIN)
		fg_json_fail(json, "a time is too large");
	if (negative)
		return fg_weight_distance(fg_weight_of(ORIGIN), instant);
	instant.whole |= ORIGIN;
	return instant;
}

/* Gives the time up to `instant` to the stack that is open. */
static void advance(speedscope *self, part *into, fg_weight instant)
{
	if (into->open != FG_ROOT && fg_weight_compare(instant, into->now) > 0) {
		const double since =
			fg_weight_value(fg_weight_distance(into->now, fg_weight_of(ORIGIN)));

		add_weight(self, into, fg_weight_distance(instant, into->now));
		fg_series_add_stack(&self->store, &into->series, into->open);
		fg_series_add_time(&self->store, &into->series,
				   into->now.whole < ORIGIN ? -since : since);
	}
	into->now = instant;
}

static void read_event(speedscope *self, part *into)
{
	fg_json *json = &self->json;
	fg_weight at = {0};
	uint32_t frame = FG_NONE;
	bool opens = false, closes = false;
	fg_str key;

	while (fg_json_next_key(json, &key))
		if (FG_JSON_IS(key, "at")) {
			at = read_instant(json);
		} else if (FG_JSON_IS(key, "frame")) {
			frame = read_frame_index(json);
		} else if (FG_JSON_IS(key, "type")) {
			const fg_str type = fg_json_string(json);

			opens = FG_JSON_IS(type, "O");
			closes = FG_JSON_IS(type, "C");
		}
	if (!fg_json_ok(json))
		return;

	const fg_node top = self->shape->nodes[into->open];

	if (opens == closes || frame == FG_NONE || fg_weight_is_zero(at)) {
		fg_json_fail(json, "an event needs \"at\", \"frame\" and a \"type\" of O or C");
	} else if (fg_weight_compare(at, into->now) < 0) {
		fg_json_fail(json, "an event is earlier than the one before it");
	} else if (closes && (into->open == FG_ROOT || top.frame != frame)) {
		fg_json_fail(json, "an event closes frame %" PRIu32 ", which is not the innermost",
			     frame);
	} else {
		advance(self, into, at);
		into->open = opens ? fg_profile_child(self->shape, into->open, frame) : top.parent;
		fg_json_check_memory(json, into->open != FG_NONE);
	}
}

static const unit *read_unit(fg_json *json)
{
	const fg_str name = fg_json_string(json);

	for (size_t i = 0; i < FG_COUNT_OF(units); i++)
		if (fg_str_equal(name, fg_str_of(units[i].name)))
			return &units[i];
	/* As in speedscope, any other unit gives plain numbers. */
	return fg_json_ok(json) ? &units[0] : NULL;
}

static void read_part(speedscope *self, part *into)
{
	fg_json *json = &self->json;
	fg_weight end = {0};
	fg_str key;

	while (fg_json_next_key(json, &key))
		if (FG_JSON_IS(key, "unit")) {
			into->unit = read_unit(json);
		} else if (FG_JSON_IS(key, "startValue")) {
			into->start = fg_json_number(json);
		} else if (FG_JSON_IS(key, "endValue")) {
			bool negative;

			end = fg_value_signed(json, &negative);
			end = negative || end.whole >= ORIGIN
				      ? fg_weight_of(0)
				      : (fg_weight){end.whole | ORIGIN, end.fraction};
		} else if (FG_JSON_IS(key, "samples") && fg_json_array(json)) {
			while (fg_json_next_item(json))
				read_sample(self, into);
		} else if (FG_JSON_IS(key, "weights") && fg_json_array(json)) {
			while (fg_json_next_item(json))
				add_weight(self, into, fg_json_weight(json));
		} else if (FG_JSON_IS(key, "events") && fg_json_array(json)) {
			while (fg_json_next_item(json) && fg_json_object(json))
				read_event(self, into);
		}
	if (!fg_json_ok(json))
		return;
	advance(self, into, end);
	if (!into->unit)
		into->unit = &units[0];
	if (into->series.stacks != into->series.weights)
		fg_json_fail(json, "a profile has %" PRIu64 " samples but %" PRIu64 " weights",
			     into->series.stacks, into->series.weights);
}

static void read_parts(speedscope *self)
{
	fg_json *json = &self->json;

	while (fg_json_next_item(json) && fg_json_object(json) &&
	       fg_json_check_memory(
		       json, FG_RESERVE(self->parts, self->part_capacity, self->part_count + 1))) {
		self->parts[self->part_count] = (part){0};
		read_part(self, &self->parts[self->part_count++]);
	}
}

static void read_document(speedscope *self)
{
	fg_json *json = &self->json;
	bool is_ours = false;
	fg_str key;

	while (fg_json_next_key(json, &key))
		if (FG_JSON_IS(key, "exporter")) {
			const fg_str exporter = fg_json_string(json);

			self->lists_each_sample = fg_str_starts_with(exporter, FG_STR("py-spy"));
			is_ours = fg_str_equal(exporter, FG_STR("fg"));
		} else if (FG_JSON_IS(key, "profiles") && fg_json_array(json)) {
			read_parts(self);
		} else if (FG_JSON_IS(key, "shared") && fg_json_object(json)) {
			while (fg_json_next_key(json, &key))
				if (FG_JSON_IS(key, "frames") && fg_json_array(json))
					while (fg_json_next_item(json) && fg_json_object(json))
						read_frame(self);
		}
	if (is_ours && self->part_count == 2)
		fg_note(self->builder.reading->notes, "this is a comparison, and its before and "
						      "after are summed; folded text and "
						      "pprof keep the two apart");
}

/* Each metric is counted in the finest unit that the file uses for it. */
static fg_status choose_unit(speedscope *self, const unit **chosen, fg_error *error)
{
	static const char *const names[METRIC_COUNT] = {"time", "bytes", "count"};
	const unit *finest[METRIC_COUNT] = {0}, *offered[METRIC_COUNT] = {&units[0]};
	fg_metric metrics[METRIC_COUNT];
	fg_weight totals[METRIC_COUNT] = {0};
	size_t count = 0, index = 0;

	for (size_t i = 0; i < self->part_count; i++) {
		const unit *own = self->parts[i].unit;

		if (own && self->parts[i].series.stacks > 0 &&
		    (!finest[own->metric] || own->size < finest[own->metric]->size))
			finest[own->metric] = own;
	}
	for (size_t i = 0; i < self->part_count; i++) {
		const unit *own = self->parts[i].unit;
		fg_weight total = self->parts[i].total;

		if (own && self->parts[i].series.stacks > 0 && finest[own->metric] &&
		    !(fg_value_shift(&total, own->size / finest[own->metric]->size) &&
		      fg_weight_add(&totals[own->metric], total)))
			return fg_fail(error, FG_BAD_INPUT, "the weights are too large");
	}
	for (size_t i = 0; i < METRIC_COUNT; i++) {
		if (!finest[i])
			continue;
		offered[count] = finest[i];
		metrics[count++] =
			(fg_metric){.name = fg_str_of(names[i]),
				    .unit = fg_str_of(i == COUNT ? "samples" : finest[i]->name),
				    .total = totals[i]};
	}

	const fg_status status = count == 0
					 ? FG_OK
					 : fg_reading_choose_metric(self->builder.reading, metrics,
								    count, 0, &index, error);

	*chosen = offered[index];
	if ((*chosen)->metric != COUNT)
		fg_builder_measure(&self->builder, FG_STR(""), fg_str_of((*chosen)->name), true);
	return status;
}

static fg_status add_sample(speedscope *self, fg_graft *graft, const fg_series_row *row,
			    fg_moment moment, fg_error *error)
{
	fg_builder *builder = &self->builder;
	uint32_t node;

	if (row->stack == FG_ROOT && !builder->reading->options->idle) {
		fg_weight_add(&self->idle, row->weight);
		return FG_OK;
	}

	const fg_status status = fg_graft_stack(graft, builder, row->stack, FG_ROOT, &node, error);

	if (node == FG_NONE)
		return status;
	builder->profile->measures[0].samples += self->lists_each_sample;
	return fg_builder_add(builder, node, row->weight, moment, error);
}

static fg_status add_part(speedscope *self, fg_graft *graft, uint32_t index, const unit *wanted,
			  fg_error *error)
{
	part *from = &self->parts[index];
	const unit *own = from->unit;
	double clock = from->start;
	fg_status status = FG_OK;
	fg_series_row row;

	while (status == FG_OK && fg_series_has_rows(&from->series)) {
		fg_moment moment = {FG_NO_TIME, index};

		status = fg_series_take(&self->store, &from->series, &row, error);
		if (status != FG_OK || !own || own->metric != wanted->metric || !row.has_stack ||
		    !row.has_weight)
			continue;

		const double start = row.has_time ? row.time : clock;

		clock = start + fg_weight_value(row.weight);
		/* A sample is stamped at its end, and an interval at its start. */
		if (own->metric == TIME)
			moment.time = fg_value_time((self->lists_each_sample ? clock : start) *
						    (double)own->size);
		/* It fits, since the total did. */
		fg_value_shift(&row.weight, own->size / wanted->size);
		status = add_sample(self, graft, &row, moment, error);
	}
	return status;
}

static fg_status build(speedscope *self, fg_error *error)
{
	fg_graft graft = {.stacks = self->shape->nodes,
			  .stack_count = self->shape->node_count,
			  .frames = self->frames,
			  .frame_count = self->frame_count};
	const unit *wanted = &units[0];
	fg_status status = choose_unit(self, &wanted, error);

	if (status == FG_OK)
		status = fg_series_rewind(&self->store, error);
	for (uint32_t i = 0; status == FG_OK && i < self->part_count; i++)
		status = add_part(self, &graft, i, wanted, error);
	if (status == FG_OK)
		fg_reading_note_left_out(self->builder.reading, self->builder.profile, self->idle,
					 "samples with an empty stack", "--idle keeps them");
	fg_graft_free(&graft);
	return status;
}

static fg_status read_speedscope(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	speedscope self = {.shape = fg_reading_new_profile(reading, 1)};
	fg_status status = self.shape ? fg_builder_start(&self.builder, reading, profile, error)
				      : fg_fail_memory(error);

	fg_series_open(&self.store, &self.json);
	if (status == FG_OK) {
		fg_json_open(&self.json, reading->input);
		if (fg_json_object(&self.json))
			read_document(&self);
		status = fg_json_finish(&self.json, reading, error);
	}
	if (status == FG_OK)
		status = build(&self, error);
	fg_series_close(&self.store);
	fg_builder_free(&self.builder);
	fg_profile_free(self.shape);
	free(self.frames);
	free(self.parts);
	fg_buffer_free(&self.name);
	fg_buffer_free(&self.file);
	return status;
}

static bool probe_speedscope(fg_head head)
{
	if (fg_str_contains(head.bytes, FG_STR("speedscope.app/file-format-schema")) &&
	    fg_json_head_has(head, "$schema"))
		return true;
	return fg_value_in_head(head,
				(const char *const[]){"shared.frames", "profiles.[].events",
						      "profiles.[].samples", "profiles.[].weights",
						      "activeProfileIndex", NULL});
}

const fg_reader fg_reader_speedscope = {.name = "speedscope",
					.description = "speedscope's JSON, as from py-spy or rbspy",
					.probe = probe_speedscope,
					.read = read_speedscope};
