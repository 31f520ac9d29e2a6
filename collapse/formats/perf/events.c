#include "collapse/formats/perf/events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/metrics.h"
#include "lib/base/array.h"

enum {
	MOST_LISTED = 8
};

struct fg_perf_event {
	uint64_t samples;
	fg_weight total; /* Only of the samples whose period was passed on. */
	bool counted;
};

/* cpu_core/cycles:P/ and cycles:P are both "cycles" with the modifiers "P". */
typedef struct event_name {
	fg_str core, base, modifiers;
} event_name;

static bool are_modifiers(fg_str text)
{
	for (size_t i = 0; i < text.len; i++)
		if (!fg_is_one_of(text.data[i], "ukhIGHpPSDWebR"))
			return false;
	return true;
}

static void take_modifiers(event_name *name, char separator, bool keep_separator)
{
	const char *at =
		name->base.len ? memrchr(name->base.data, separator, name->base.len) : NULL;
	size_t start = at ? (size_t)(at - name->base.data) + 1 : 0;
	fg_str modifiers = fg_str_slice(name->base, start, name->base.len);

	if (!at || !are_modifiers(modifiers))
		return;
	name->base.len = start - !keep_separator;
	if (modifiers.len > 0)
		name->modifiers = modifiers;
}

static event_name split_name(fg_str printed)
{
	static const char *const cores[] = {"cpu_core/", "cpu_atom/", "cpu_lowpower/"};
	event_name name = {.base = printed};

	for (size_t i = 0; i < FG_COUNT_OF(cores); i++) {
		if (fg_str_starts_with(printed, fg_str_of(cores[i]))) {
			name.core = fg_str_of(cores[i]);
			name.base = fg_str_slice(printed, name.core.len, printed.len);
		}
	}
	take_modifiers(&name, '/', name.core.len == 0);
	take_modifiers(&name, ':', false);
	return name;
}

static bool is_counted(const fg_perf_events *events, fg_str printed)
{
	event_name own = split_name(printed);

	if (events->keeps_unnamed && printed.len == 0)
		return true;
	if (!events->filter)
		return fg_str_equal(own.base, split_name(events->names.items[0]).base);
	event_name wanted = split_name(fg_str_of(events->filter));

	return fg_str_equal(own.base, wanted.base) &&
	       (wanted.core.len == 0 || fg_str_equal(own.core, wanted.core)) &&
	       (wanted.modifiers.len == 0 || fg_str_equal(own.modifiers, wanted.modifiers));
}

static bool tally(fg_perf_events *events, fg_str name, uint64_t samples)
{
	const size_t known = events->names.count;

	if (known == 0 || !fg_str_equal(name, events->names.items[events->last])) {
		if (!FG_RESERVE(events->items, events->capacity, known + 1))
			return false;
		uint32_t number = fg_strings_intern(&events->names, name.len ? name : FG_STR(""));

		if (number == FG_NONE)
			return false;
		if (number == known)
			events->items[number] = (struct fg_perf_event){
				.counted = is_counted(events, events->names.items[number])};
		events->last = number;
	}
	events->items[events->last].samples += samples;
	return true;
}

bool fg_perf_events_admit(fg_perf_events *events, fg_str name, bool *counted)
{
	if (!tally(events, name, 1))
		return false;
	*counted = events->items[events->last].counted;
	return true;
}

bool fg_perf_events_follow(fg_perf_events *events, const fg_perf_events *leader)
{
	return tally(events, leader->names.items[0], 0);
}

bool fg_perf_events_merge(fg_perf_events *events, const fg_perf_events *later)
{
	for (size_t i = 0; i < later->names.count; i++)
		if (!tally(events, later->names.items[i], later->items[i].samples))
			return false;
	return true;
}

void fg_perf_events_weigh(fg_perf_events *events, fg_str period)
{
	fg_weight weight;

	if (fg_weight_parse(period, &weight) == FG_WEIGHT_VALID)
		fg_weight_add(&events->items[events->last].total, weight);
}

/* Returns how many events there are of that kind. */
static size_t list_events(const fg_perf_events *events, bool counted, fg_buffer *out)
{
	size_t count = 0;

	for (size_t i = 0; i < events->names.count; i++) {
		const fg_str name = events->names.items[i];
		const uint64_t samples = events->items[i].samples;

		if (events->items[i].counted != counted || ++count > MOST_LISTED)
			continue;
		fg_buffer_printf(out, "%s%.100s (%" PRIu64 " sample%s)", count > 1 ? ", " : "",
				 name.len ? name.data : "an unnamed event", samples,
				 fg_plural(samples));
	}
	if (count > MOST_LISTED)
		fg_buffer_printf(out, " and %zu more", count - MOST_LISTED);
	return count;
}

static fg_str unit_of_period(fg_str event)
{
	fg_str noun = FG_STR("");

	/* Terms such as /call-graph=dwarf/ do not change what is counted. */
	if (!fg_str_next_field(&event, '/', &noun))
		return noun;
	if (fg_str_equal(noun, FG_STR("cpu-clock")) || fg_str_equal(noun, FG_STR("task-clock")) ||
	    fg_str_equal(noun, FG_STR("offcpu-time")) ||
	    fg_str_starts_with(noun, FG_STR("sched:sched_stat_")))
		return FG_STR("nanoseconds");
	if (fg_str_ends_with(noun, FG_STR("cycles")))
		return FG_STR("cycles");
	return fg_str_ends_with(noun, FG_STR("s")) && noun.len > 2 && event.len == 0 &&
			       !fg_str_contains(noun, FG_STR(":"))
		       ? noun
		       : FG_STR("events");
}

/* Returns whether the counted events differ in their modifiers. */
static bool describe(const fg_perf_events *events, bool has_periods, fg_measure *measure)
{
	event_name first = {0};
	bool mixed = false;

	for (size_t i = 0; i < events->names.count; i++) {
		if (!events->items[i].counted)
			continue;
		event_name name = split_name(events->names.items[i]);

		if (!first.base.data) {
			first = name;
			fg_measure_set_name(measure->event,
					    name.core.len ? name.base : events->names.items[i]);
		}
		mixed |= !fg_str_equal(name.modifiers, first.modifiers);
	}
	if (mixed)
		fg_measure_set_name(measure->event, first.base);
	fg_measure_set_name(measure->unit,
			    has_periods ? unit_of_period(first.base) : FG_STR("samples"));
	return mixed;
}

fg_status fg_perf_events_finish(const fg_perf_events *events, bool has_periods,
				const fg_notes *notes, fg_measure *measure, fg_error *error)
{
	fg_buffer kept = {0}, left = {0};
	size_t kept_count = list_events(events, true, &kept);
	size_t left_count = list_events(events, false, &left);
	fg_status status = FG_OK;

	if (kept_count == 0 && left_count > 0)
		status = fg_fail(error, FG_BAD_INPUT, "no sample is of the event %s; found %s",
				 events->filter, fg_buffer_text(&left));
	else if (left_count > 0 && !events->filter)
		fg_note(notes, "counted %s and left out %s; --event-filter chooses another event",
			fg_buffer_text(&kept), fg_buffer_text(&left));
	if (kept_count > 0 && describe(events, has_periods, measure))
		fg_note(notes, "summed %s; --event-filter with its modifiers chooses one",
			fg_buffer_text(&kept));
	fg_buffer_free(&kept);
	fg_buffer_free(&left);
	return status;
}

fg_status fg_perf_events_offer(const fg_perf_events *events, bool has_periods, fg_reading *reading,
			       fg_error *error)
{
	const size_t count = events->names.count;
	size_t usual = 0, chosen;

	if (count == 0 || (count == 1 && events->names.items[0].len == 0))
		return FG_OK;
	reading->chose_metric = true;
	if (!reading->options->on_metrics)
		return FG_OK;
	fg_metric *metrics = calloc(count, sizeof *metrics);
	fg_read_options options = *reading->options;
	fg_reading listing = {
		.options = &options, .notes = reading->notes, .reader = reading->reader};

	if (!metrics)
		return fg_fail_memory(error);
	for (size_t i = count; i-- > 0;) {
		const struct fg_perf_event *event = &events->items[i];
		const fg_str name = events->names.items[i];

		metrics[i] = (fg_metric){.name = name,
					 .unit = has_periods ? unit_of_period(split_name(name).base)
							     : FG_STR("samples"),
					 .total = has_periods ? event->total
							      : fg_weight_of(event->samples)};
		usual = event->counted ? i : usual;
	}
	options.metric = NULL;

	const fg_status status =
		fg_reading_choose_metric(&listing, metrics, count, usual, &chosen, error);

	free(metrics);
	return status;
}

void fg_perf_events_free(fg_perf_events *events)
{
	fg_strings_free(&events->names);
	free(events->items);
}
