#include "collapse/formats/pprof/labels.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/pattern.h"

struct fg_pprof_rule {
	fg_str key;
	fg_pattern *pattern; /* Of a filter. */
};

fg_status fg_pprof_labels_start(fg_pprof_labels *labels, fg_builder *builder,
				fg_expansion *expansion, fg_error *error)
{
	const fg_text_list *filters = &builder->reading->options->label_filters;
	const fg_text_list *roots = &builder->reading->options->label_roots;

	*labels = (fg_pprof_labels){.builder = builder, .expansion = expansion};
	labels->rules = calloc(filters->count + roots->count + 1, sizeof *labels->rules);
	if (!labels->rules)
		return fg_fail_memory(error);
	labels->filter_count = filters->count;
	labels->count = filters->count + roots->count;
	for (size_t i = 0; i < roots->count; i++)
		labels->rules[filters->count + i].key = fg_str_of(roots->items[i]);
	for (size_t i = 0; i < filters->count; i++) {
		const char *text = filters->items[i], *equals = strchr(text, '=');
		struct fg_pprof_rule *rule = &labels->rules[i];
		const fg_status status =
			equals ? fg_pattern_compile(fg_str_of(equals + 1), &rule->pattern, error)
			       : fg_fail(error, FG_BAD_INPUT, "expected KEY=REGEX");

		if (status != FG_OK) {
			fg_error_prefix(error, "--label %s", text);
			return status;
		}
		rule->key = (fg_str){text, (size_t)(equals - text)};
	}
	return FG_OK;
}

void fg_pprof_labels_free(fg_pprof_labels *labels)
{
	for (size_t i = 0; i < labels->filter_count; i++)
		fg_pattern_free(labels->rules[i].pattern);
	free(labels->rules);
	fg_strings_free(&labels->keys);
	fg_buffer_free(&labels->text);
}

static void add_value(fg_pprof_labels *labels, const fg_pprof_label *label)
{
	fg_buffer *out = &labels->text;

	if (!fg_expansion_spend(labels->expansion, label->text.len + label->unit.len))
		out->failed = true;
	else if (label->numeric)
		fg_buffer_printf(out, "%" PRId64, label->number);
	else
		fg_buffer_add(out, label->text);
}

static fg_status match(fg_pprof_labels *labels, const struct fg_pprof_rule *filter,
		       const fg_pprof_sample *sample, bool *found, fg_error *error)
{
	fg_status status = FG_OK;

	*found = false;
	for (size_t i = 0; status == FG_OK && !*found && i < sample->label_count; i++) {
		if (!fg_str_equal(sample->labels[i].key, filter->key))
			continue;
		labels->text.len = 0;
		add_value(labels, &sample->labels[i]);
		status = fg_pattern_search(filter->pattern, fg_buffer_str(&labels->text), found,
					   error);
	}
	return status;
}

static void push_root(fg_pprof_labels *labels, fg_str key, const fg_pprof_sample *sample)
{
	fg_buffer *name = &labels->text;

	name->len = 0;
	for (size_t i = 0; i < sample->label_count && !name->failed; i++) {
		const fg_pprof_label *label = &sample->labels[i];

		if (!fg_str_equal(label->key, key))
			continue;
		fg_buffer_add_text(name, name->len > 0 ? "," : "");
		add_value(labels, label);
		if (label->numeric && label->unit.len > 0) {
			fg_buffer_add_char(name, ' ');
			fg_buffer_add(name, label->unit);
		}
	}
	if (name->len == 0)
		fg_buffer_printf(name, "[no %.*s]", (int)key.len, key.data);

	const fg_location location = {.name = fg_buffer_str(name), .kind = FG_KIND_THREAD};

	fg_builder_push(labels->builder, fg_builder_frame(labels->builder, &location));
}

fg_status fg_pprof_labels_apply(fg_pprof_labels *labels, const fg_pprof_sample *sample, bool *kept,
				fg_error *error)
{
	fg_status status = FG_OK;

	*kept = true;
	for (size_t i = 0; labels->count > 0 && i < sample->label_count; i++) {
		const fg_pprof_label *label = &sample->labels[i];

		if (!fg_expansion_spend(labels->expansion, label->key.len) ||
		    fg_strings_intern(&labels->keys, label->key) == FG_NONE)
			return fg_fail_memory(error);
	}
	for (size_t i = 0; status == FG_OK && *kept && i < labels->count; i++) {
		if (i < labels->filter_count)
			status = match(labels, &labels->rules[i], sample, kept, error);
		else
			push_root(labels, labels->rules[i].key, sample);
	}
	return labels->text.failed ? fg_fail_memory(error) : status;
}

void fg_pprof_labels_report(const fg_pprof_labels *labels)
{
	fg_buffer keys = {0};

	for (size_t i = 0; i < labels->keys.count; i++) {
		fg_buffer_add_text(&keys, i > 0 ? ", " : "");
		fg_buffer_add(&keys, labels->keys.items[i]);
	}
	for (size_t i = 0; i < labels->count; i++) {
		const fg_str key = labels->rules[i].key;

		if (fg_strings_find(&labels->keys, key) == FG_NONE)
			fg_note(labels->builder->reading->notes,
				"no sample has the label %.*s; %s%s", (int)key.len, key.data,
				keys.len > 0 ? "the labels are " : "there are no labels",
				fg_buffer_text(&keys));
	}
	fg_buffer_free(&keys);
}
