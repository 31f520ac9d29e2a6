/* The Firefox Profiler's formats, which samply writes too: from tables to stacks. */
#include "collapse/formats/json/firefox_parse.h"

#include <stdlib.h>

#include "collapse/formats/expansion.h"
#include "collapse/formats/json/graft.h"
#include "collapse/formats/json/samply_symbols.h"
#include "collapse/formats/table.h"
#include "collapse/metrics.h"

/* In the latest versions a cell is never null; its row's flags say whether it holds a value. */
enum {
	FRAME_IS_INLINED = 1 << 0,
	FRAME_HAS_ADDRESS = 1 << 1,
	FRAME_HAS_CATEGORY = 1 << 2,
	FRAME_HAS_LINE = 1 << 4,
	FUNC_HAS_RESOURCE = 1 << 2,
	FUNC_HAS_SOURCE = 1 << 3,
};

/* The stack table in use. Threads that share one also share this. */
typedef struct stacks {
	const fg_firefox_cells *source;
	const fg_firefox_cells *columns[FG_FIREFOX_COLUMN_COUNT];
	fg_node *nodes;
	uint32_t *frames;
	bool *idle; /* By stack. */
	fg_graft graft;
} stacks;

typedef struct firefox {
	fg_firefox file;
	fg_builder *builder;
	fg_expansion expansion;
	stacks stacks;
	fg_samply_symbols symbols;
	fg_weight idle;
	size_t addresses, functions;
} firefox;

static const fg_firefox_cells *find_column(const fg_firefox *file, uint32_t scope, size_t column)
{
	while (file->scopes[scope].columns[column].count == 0 &&
	       file->scopes[scope].parent != FG_NONE)
		scope = file->scopes[scope].parent;
	return &file->scopes[scope].columns[column];
}

static uint32_t cell(const firefox *self, fg_firefox_column column, uint32_t row)
{
	const fg_firefox_cells *cells = self->stacks.columns[column];

	return row < cells->count ? cells->items[row] : FG_NONE;
}

static fg_str text(const firefox *self, uint32_t number)
{
	return number == FG_NONE ? FG_STR("") : self->file.texts.items[number];
}

static fg_str string(const firefox *self, uint32_t index)
{
	return text(self, cell(self, FG_FIREFOX_STRINGS, index));
}

/* Missing flags read as FG_NONE, which has every bit set. */
static uint32_t frame_cell(const firefox *self, fg_firefox_column column, uint32_t frame,
			   uint32_t flag)
{
	return cell(self, FG_FIREFOX_FRAME_FLAGS, frame) & flag ? cell(self, column, frame)
								: FG_NONE;
}

static uint32_t func_cell(const firefox *self, fg_firefox_column column, uint32_t func,
			  uint32_t flag)
{
	return cell(self, FG_FIREFOX_FUNC_FLAGS, func) & flag ? cell(self, column, func) : FG_NONE;
}

static fg_str category_of(const firefox *self, uint32_t frame)
{
	return text(self,
		    cell(self, FG_FIREFOX_CATEGORY_NAMES,
			 frame_cell(self, FG_FIREFOX_FRAME_CATEGORY, frame, FRAME_HAS_CATEGORY)));
}

static fg_kind kind_of(const firefox *self, uint32_t frame)
{
	const uint32_t flags = cell(self, FG_FIREFOX_FRAME_FLAGS, frame);
	const uint32_t depth = cell(self, FG_FIREFOX_FRAME_INLINE_DEPTH, frame);
	const fg_str category = category_of(self, frame);

	if (FG_JSON_IS(category, "Kernel"))
		return FG_KIND_KERNEL;
	if ((depth != FG_NONE && depth > 0) || (flags != FG_NONE && (flags & FRAME_IS_INLINED)))
		return FG_KIND_INLINED;
	return fg_str_starts_with(category, FG_STR("JIT")) ? FG_KIND_JIT : FG_KIND_PLAIN;
}

/* False if the frame's name is not in the file. */
static bool describe(const firefox *self, uint32_t frame, fg_location *location)
{
	const uint32_t func = cell(self, FG_FIREFOX_FRAME_FUNC, frame);
	const uint32_t name = func != FG_NONE ? cell(self, FG_FIREFOX_FUNC_NAME, func)
					      : cell(self, FG_FIREFOX_FRAME_LOCATION, frame);
	const uint32_t line = frame_cell(self, FG_FIREFOX_FRAME_LINE, frame, FRAME_HAS_LINE);
	const uint32_t lib = frame_cell(self, FG_FIREFOX_FRAME_LIB, frame, FRAME_HAS_ADDRESS);
	const uint32_t source = func_cell(self, FG_FIREFOX_FUNC_SOURCE, func, FUNC_HAS_SOURCE);
	const uint32_t resource =
		func_cell(self, FG_FIREFOX_FUNC_RESOURCE, func, FUNC_HAS_RESOURCE);

	*location = (fg_location){
		.name = string(self, name),
		.module = lib != FG_NONE
				  ? text(self, cell(self, FG_FIREFOX_LIB_NAMES, lib))
				  : string(self, cell(self, FG_FIREFOX_RESOURCE_NAME, resource)),
		.file = string(self, source != FG_NONE ? cell(self, FG_FIREFOX_SOURCE_FILE, source)
						       : cell(self, FG_FIREFOX_FUNC_FILE, func)),
		.line = line == FG_NONE ? 0 : line,
		.kind = kind_of(self, frame),
	};
	return cell(self, FG_FIREFOX_STRINGS, name) != FG_NONE;
}

/* Counted from 1. FG_NONE if the table does not say. */
static uint32_t caller_of(const firefox *self, uint32_t row)
{
	const uint32_t offset = cell(self, FG_FIREFOX_STACK_PREFIX_OFFSET, row);
	const uint32_t prefix = cell(self, FG_FIREFOX_STACK_PREFIX, row);

	if (offset != FG_NONE)
		return offset == 0 ? FG_ROOT : offset <= row ? row - offset + 1 : FG_NONE;
	if (row >= self->stacks.columns[FG_FIREFOX_STACK_PREFIX]->count)
		return FG_NONE;
	return prefix == FG_NONE ? FG_ROOT : prefix + 1;
}

static void free_stacks(stacks *table)
{
	free(table->nodes);
	free(table->frames);
	free(table->idle);
	fg_graft_free(&table->graft);
	*table = (stacks){0};
}

/* Empty unless samply saved the frame's name beside the profile. */
static fg_str saved_name(firefox *self, uint32_t frame)
{
	const uint32_t func = cell(self, FG_FIREFOX_FRAME_FUNC, frame);
	uint32_t lib = frame_cell(self, FG_FIREFOX_FRAME_LIB, frame, FRAME_HAS_ADDRESS);

	if (lib == FG_NONE)
		lib = cell(self, FG_FIREFOX_RESOURCE_LIB,
			   func_cell(self, FG_FIREFOX_FUNC_RESOURCE, func, FUNC_HAS_RESOURCE));
	return fg_samply_symbols_find(
		&self->symbols, text(self, cell(self, FG_FIREFOX_LIB_DEBUG_NAMES, lib)),
		text(self, cell(self, FG_FIREFOX_LIB_DEBUG_IDS, lib)),
		frame_cell(self, FG_FIREFOX_FRAME_ADDRESS, frame, FRAME_HAS_ADDRESS));
}

static bool is_address(fg_str name)
{
	return fg_str_starts_with(name, FG_STR("0x"));
}

static bool name_frames(firefox *self, size_t count)
{
	for (uint32_t frame = 0; frame < count; frame++) {
		fg_location location;

		self->stacks.frames[frame] = FG_NONE;
		if (!describe(self, frame, &location))
			continue;

		const fg_str saved =
			is_address(location.name) ? saved_name(self, frame) : FG_STR("");

		if (saved.len > 0)
			location.name = saved;
		self->stacks.frames[frame] =
			fg_expansion_frame(&self->expansion, self->builder, &location);
		if (self->stacks.frames[frame] == FG_NONE || self->symbols.key.failed ||
		    !fg_expansion_spend(&self->expansion, self->symbols.key.len))
			return false;
		self->addresses += is_address(location.name);
		self->functions++;
	}
	return true;
}

/* False if memory ran out. */
static bool use_stacks_of(firefox *self, uint32_t thread)
{
	stacks *table = &self->stacks;
	const fg_firefox_cells *source = find_column(&self->file, thread, FG_FIREFOX_STACK_FRAME);

	if (table->source == source)
		return true;
	free_stacks(table);
	table->source = source;
	for (size_t i = 0; i < FG_FIREFOX_COLUMN_COUNT; i++)
		table->columns[i] = find_column(&self->file, thread, i);

	const size_t frame_count = table->columns[FG_FIREFOX_FRAME_FUNC]->count +
				   table->columns[FG_FIREFOX_FRAME_LOCATION]->count;

	if (!fg_expansion_spend(&self->expansion,
				(source->count + frame_count) * FG_EXPANSION_STEP))
		return false;
	table->nodes = calloc(source->count + 1, sizeof *table->nodes);
	table->idle = calloc(source->count + 1, sizeof *table->idle);
	table->frames = calloc(frame_count + 1, sizeof *table->frames);
	if (!table->nodes || !table->idle || !table->frames || !name_frames(self, frame_count))
		return false;
	for (uint32_t row = 0; row < source->count; row++) {
		const fg_node node = {caller_of(self, row), source->items[row]};
		const fg_str category = category_of(self, node.frame);

		table->nodes[row + 1] = node;
		/* A frame without a category has its caller's. */
		table->idle[row + 1] = category.len > 0
					       ? FG_JSON_IS(category, "Idle")
					       : node.parent <= row && table->idle[node.parent];
	}
	table->graft = (fg_graft){.stacks = table->nodes,
				  .stack_count = source->count + 1,
				  .frames = table->frames,
				  .frame_count = frame_count};
	return true;
}

static fg_status add_sample(firefox *self, const fg_firefox_track *track, const fg_series_row *row,
			    uint32_t root, fg_error *error)
{
	fg_builder *builder = self->builder;
	const fg_firefox_scope *scopes = self->file.scopes;
	const double start = scopes[scopes[track->thread].parent].start;
	const fg_moment moment = {row->has_time ? fg_value_time(start * 1e6) +
							  fg_value_time(row->time * 1e6)
						: FG_NO_TIME,
				  track->thread};
	uint32_t node;

	if (track->metric <= FG_FIREFOX_TIME && !builder->reading->options->idle &&
	    row->stack < self->stacks.graft.stack_count &&
	    (self->stacks.idle[row->stack] || (row->waited && self->file.measures_cpu))) {
		fg_weight_add(&self->idle, row->weight);
		return FG_OK;
	}

	const fg_status status =
		fg_graft_stack(&self->stacks.graft, builder, row->stack,
			       fg_profile_child(builder->profile, FG_ROOT, root), &node, error);

	if (node == FG_NONE)
		return status;
	return fg_builder_add_samples(builder, node, row->weight,
				      track->metric == FG_FIREFOX_SAMPLES ? row->weight.whole : 0,
				      moment, error);
}

static fg_status add_track(firefox *self, fg_firefox_track *track, bool wanted, fg_error *error)
{
	const fg_location thread = {.name = text(self, self->file.scopes[track->thread].name),
				    .kind = FG_KIND_THREAD};
	const uint32_t root = fg_expansion_frame(&self->expansion, self->builder, &thread);
	fg_status status = FG_OK;
	fg_series_row row;

	if (root == FG_NONE ||
	    (wanted && track->series.stacks > 0 && !use_stacks_of(self, track->thread)))
		return fg_fail_memory(error);
	self->stacks.graft.steps = 0;
	while (status == FG_OK && fg_series_has_rows(&track->series)) {
		status = fg_series_take(&self->file.store, &track->series, &row, error);
		if (status == FG_OK && wanted && row.has_stack && !fg_weight_is_zero(row.weight) &&
		    (row.has_weight || !track->weights_unknown))
			status = add_sample(self, track, &row, root, error);
	}
	/* Each thread may put the whole of a shared table under its own root. */
	if (status == FG_OK &&
	    !fg_expansion_spend(&self->expansion, self->stacks.graft.steps * FG_EXPANSION_STEP))
		return fg_fail_memory(error);
	return status;
}

static fg_status choose_metric(firefox *self, size_t *chosen, fg_error *error)
{
	fg_metric all[FG_FIREFOX_METRIC_COUNT] = {
		{.name = FG_STR("samples"), .unit = FG_STR("samples")},
		{.name = FG_STR("time"), .unit = FG_STR("milliseconds")},
		{.name = FG_STR("bytes"), .unit = FG_STR("bytes")},
		{.name = FG_STR("js-allocations"), .unit = FG_STR("bytes")},
		{.name = FG_STR("native-allocations"), .unit = FG_STR("bytes")},
	};
	fg_metric offered[FG_FIREFOX_METRIC_COUNT];
	size_t numbers[FG_FIREFOX_METRIC_COUNT] = {0}, count = 0, index = 0;
	fg_status status = FG_OK;

	for (size_t i = 0; i < self->file.track_count; i++)
		if (!fg_weight_add(&all[self->file.tracks[i].metric].total,
				   self->file.tracks[i].total))
			return fg_fail(error, FG_BAD_INPUT, "the total weight" FG_WEIGHT_OVERFLOWS);
	for (size_t i = 0; i < FG_FIREFOX_METRIC_COUNT; i++)
		if (!fg_weight_is_zero(all[i].total)) {
			numbers[count] = i;
			offered[count++] = all[i];
		}
	if (count > 0)
		status = fg_reading_choose_metric(self->builder->reading, offered, count, 0, &index,
						  error);
	*chosen = numbers[index];
	fg_builder_measure(self->builder,
			   *chosen >= FG_FIREFOX_JS_ALLOCATIONS ? all[*chosen].name : FG_STR(""),
			   all[*chosen].unit, true);
	return status;
}

static fg_status build(firefox *self, fg_error *error)
{
	const fg_reading *reading = self->builder->reading;
	size_t metric = 0;
	fg_status status = choose_metric(self, &metric, error);

	if (status == FG_OK)
		status = fg_samply_symbols_read(&self->symbols, reading, error);
	if (status == FG_OK)
		status = fg_series_rewind(&self->file.store, error);
	for (size_t i = 0; status == FG_OK && i < self->file.track_count; i++)
		status = add_track(self, &self->file.tracks[i],
				   self->file.tracks[i].metric == metric, error);
	if (status != FG_OK)
		return status;
	if (reading->cut && fg_weight_is_zero(self->builder->profile->columns[0].total))
		return fg_fail(error, FG_BAD_INPUT,
			       "the input is cut short before the first thread is whole");
	fg_reading_note_left_out(reading, self->builder->profile, self->idle, "idle samples",
				 "--idle keeps them");
	if (self->addresses > self->functions / 2)
		fg_note(reading->notes, "most frames are addresses, since the file was saved "
					"without symbols; record with `samply record "
					"--unstable-presymbolicate` and keep the .syms.json beside "
					"it, or run `samply load FILE` and download it from there");
	return FG_OK;
}

static fg_status read_firefox(fg_builder *builder, fg_error *error)
{
	fg_reading *reading = builder->reading;
	firefox self = {.builder = builder, .expansion.reading = reading};
	fg_firefox *file = &self.file;

	fg_json_open(&file->json, reading->input);
	fg_series_open(&file->store, &file->json);
	fg_firefox_parse(file);

	fg_status status = fg_json_finish(&file->json, reading, error);

	if (status == FG_OK)
		status = build(&self, error);
	for (size_t i = 0; i < file->scope_count; i++)
		for (size_t column = 0; column < FG_FIREFOX_COLUMN_COUNT; column++)
			free(file->scopes[i].columns[column].items);
	free(file->scopes);
	free(file->tracks);
	fg_strings_free(&file->texts);
	fg_series_close(&file->store);
	free_stacks(&self.stacks);
	fg_samply_symbols_free(&self.symbols);
	return status;
}

static bool probe_firefox(fg_head head)
{
	return fg_value_in_head(
		head,
		FG_LIST("meta.preprocessedProfileVersion", "meta.stackwalk", "meta.processType",
			"libs.[].breakpadId", "shared.stringArray", "shared.stackTable",
			"shared.frameTable", "threads.[].frameTable", "threads.[].stackTable",
			"threads.[].samples.stack", "threads.[].samples.schema", "profile.libs",
			"profile.meta.interval", "profile.threads", "allocations.sites"));
}

const fg_reader fg_reader_firefox = {.name = "firefox",
				     .description = "the Firefox Profiler's JSON, also from samply",
				     .probe = probe_firefox,
				     .build = read_firefox};
