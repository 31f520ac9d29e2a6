#include "lib/profile/event_name.h"

#include "lib/base/array.h"

/* Moves what follows the last `separator` into `*modifiers`, if it consists of them. */
static void take_modifiers(fg_str *text, char separator, fg_str *modifiers)
{
	const char *at = text->len ? memrchr(text->data, separator, text->len) : NULL;

	if (!at)
		return;
	const fg_str tail = fg_str_from(*text, (size_t)(at - text->data) + 1);

	for (size_t i = 0; i < tail.len; i++)
		if (!fg_is_one_of(tail.data[i], "ukhIGHpPSDWebRX"))
			return;
	text->len -= tail.len + 1;
	if (tail.len > 0)
		*modifiers = tail;
}

static bool serves_all_cores(fg_str pmu)
{
	static const char *const pmus[] = {"cpu", "cpum_cf", "default_core", "software"};

	for (size_t i = 0; i < FG_COUNT_OF(pmus); i++)
		if (fg_str_equal(pmu, fg_str_of(pmus[i])))
			return true;
	return false;
}

/* Some uncore PMUs have cycles too, but only a core's can be asked for a precise address. That
 * tells perf's default event on a CPU that is not listed here. */
static bool is_cluster(const fg_event_name *event)
{
	static const char *const families[] = {"cpu_core", "cpu_atom", "cpu_lowpower", "armv",
					       "apple_"};

	for (size_t i = 0; i < FG_COUNT_OF(families); i++)
		if (fg_str_starts_with(event->name, fg_str_of(families[i])))
			return true;
	return fg_str_equal(event->terms, FG_STR("cycles")) &&
	       (fg_str_contains(event->modifiers, FG_STR("P")) ||
		fg_str_contains(event->modifiers, FG_STR("p")));
}

/* Turns PMU/NAME,TERMS/ into NAME/TERMS/. A raw code has no name, and becomes cpu/TERMS/. */
static void take_off_pmu(fg_event_name *event)
{
	fg_str rest = event->terms, first = rest;

	fg_str_next_field(&rest, ',', &first);
	event->names_pmu = true;
	if (fg_str_contains(first, FG_STR("="))) {
		if (event->cluster.len > 0)
			event->name = FG_STR("cpu");
		return;
	}
	event->name = first;
	event->terms = fg_str_from(event->terms, first.len + (first.len < event->terms.len));
}

fg_event_name fg_event_name_parse(fg_str printed)
{
	const fg_str none = FG_STR("");
	fg_event_name event = {none, printed.len ? printed : none, none, none, false};

	take_modifiers(&event.name, ':', &event.modifiers);
	take_modifiers(&event.name, '/', &event.modifiers);
	const char *slash = memchr(event.name.data, '/', event.name.len);

	if (slash) {
		const size_t length = (size_t)(slash - event.name.data);

		event.terms = fg_str_from(event.name, length + 1);
		event.name.len = length;
		take_modifiers(&event.terms, ':', &event.modifiers);
	}
	if (event.terms.len > 0) {
		const bool is_general = serves_all_cores(event.name);

		if (!is_general && is_cluster(&event))
			event.cluster = event.name;
		if (is_general || event.cluster.len > 0)
			take_off_pmu(&event);
	}
	if (fg_str_equal(event.name, FG_STR("cpu-cycles")))
		event.name = FG_STR("cycles");
	return event;
}
