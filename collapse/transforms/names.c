/* The transforms that change names. */
#include "collapse/transforms/steps.h"
#include "lib/matching/matching.h"
#include "lib/names/demangle.h"
#include "lib/names/rust.h"
#include "lib/profile/transform.h"

/* What a rule may change besides its frame. */
typedef struct rule_context {
	fg_step_state *state;
	fg_status *status;
	fg_error *error;
} rule_context;

static fg_status rewrite(fg_step_state *state, const fg_profile *from, fg_frame_rule *rule,
			 fg_profile **made, fg_error *error)
{
	fg_status of_rule = FG_OK;
	const rule_context context = {state, &of_rule, error};
	const fg_status status = fg_profile_rewrite(from, rule, rule, &context, made, error);

	return status != FG_OK ? status : of_rule;
}

/* The length of the "libfoo.so`" or "foo.dll!" before a symbol, or 0. */
static size_t module_length(fg_str name)
{
	for (size_t at = 0; at < name.len; at++)
		if (name.data[at] == '`' || fg_str_has_at(name, at, "!_"))
			return at + 1;
	return 0;
}

/* Takes "+0x1d", "+29" or " + 29" off the start of `text`. */
static fg_str after_offset(fg_str text)
{
	size_t at = fg_str_has_at(text, 0, " + ") ? 3 : fg_str_has_at(text, 0, "+");

	if (at == 0 || at == text.len || !fg_is_digit(text.data[at]))
		return text;
	at += fg_str_has_at(text, at, "0x") ? 2 : 0;
	while (at < text.len && fg_is_hex_digit(text.data[at]))
		at++;
	return fg_str_from(text, at);
}

/* Appends the readable form of the symbol that `text` starts with, and what follows it. */
static bool write_demangled(fg_buffer *out, fg_str text)
{
	/* Mach-O puts an underscore before every symbol. */
	const size_t start = fg_str_has_at(text, 0, "__");
	fg_buffer symbol = {0};
	size_t end = start;

	if (!fg_str_has_at(text, start, "_Z") && !fg_str_has_at(text, start, "_R"))
		return false;
	while (end < text.len && !fg_is_one_of(text.data[end], " +:("))
		end++;
	fg_buffer_add(&symbol, fg_str_slice(text, start, end));
	fg_demangle_symbol(out, fg_buffer_text(&symbol));
	out->failed |= symbol.failed;
	fg_buffer_free(&symbol);
	if (fg_str_starts_with(fg_buffer_str(out), fg_str_slice(text, start, start + 2)) &&
	    !fg_str_contains(fg_buffer_str(out), FG_STR("::"))) {
		out->len = 0;
		return false;
	}
	fg_buffer_add(out, after_offset(fg_str_from(text, end)));
	return true;
}

static void demangle_frame(const void *context, fg_frame_text *frame, fg_buffer *scratch)
{
	const rule_context *c = context;
	const size_t prefix = module_length(frame->name);
	const fg_str symbol = fg_str_from(frame->name, prefix);
	fg_buffer readable = {0};

	if (write_demangled(&readable, symbol) || fg_rust_name_tidy(&readable, symbol)) {
		fg_buffer_add(scratch, fg_str_slice(frame->name, 0, prefix));
		fg_buffer_add(scratch, fg_buffer_str(&readable));
		fg_frame_clean_name(scratch);
		frame->name = fg_buffer_str(scratch);
		c->state->found.mangled_names = true;
	}
	scratch->failed |= readable.failed;
	fg_buffer_free(&readable);
}

fg_status fg_step_demangle(fg_step_state *state, const fg_profile *from, fg_profile **made,
			   fg_error *error)
{
	return state->options->demangle ? rewrite(state, from, demangle_frame, made, error) : FG_OK;
}

static bool knows_module(const fg_frame_text *frame)
{
	return frame->module.len > 0 && !fg_str_equal(frame->module, FG_STR("[unknown]"));
}

static void prefix_module(const void *context, fg_frame_text *frame, fg_buffer *scratch)
{
	(void)context;
	/* A frame may stand for the module itself, as in a report's Shared Object column. */
	if (!knows_module(frame) || fg_str_equal(frame->name, frame->module))
		return;
	fg_buffer_add(scratch, frame->module);
	fg_frame_clean_name(scratch);
	fg_buffer_add_char(scratch, '`');
	if (fg_str_starts_with(frame->name, fg_buffer_str(scratch)))
		return;
	fg_buffer_add(scratch, frame->name);
	frame->name = fg_buffer_str(scratch);
}

fg_status fg_step_modules(fg_step_state *state, const fg_profile *from, fg_profile **made,
			  fg_error *error)
{
	if (!state->options->modules || from->node_count == 1)
		return FG_OK;
	for (uint32_t frame = 0; frame < from->frame_count; frame++) {
		const fg_frame_text text = fg_profile_frame_text(from, frame);

		if (knows_module(&text))
			return rewrite(state, from, prefix_module, made, error);
	}
	state->found.inputs_without_modules++;
	return FG_OK;
}

static void rename_frame(const void *context, fg_frame_text *frame, fg_buffer *scratch)
{
	const rule_context *c = context;

	(void)scratch;
	if (*c->status == FG_OK)
		*c->status = fg_patterns_replace(&c->state->rename, &frame->name, c->error);
}

/* Frames that now share a name must merge, whichever modules they came from. */
static void unify_renamed(const void *context, fg_frame_text *frame, fg_buffer *scratch)
{
	const rule_context *c = context;

	if (fg_strings_find(&c->state->rename.renamed, frame->name) != FG_NONE)
		fg_frame_as_folded(NULL, frame, scratch);
}

fg_status fg_step_rename(fg_step_state *state, const fg_profile *from, fg_profile **made,
			 fg_error *error)
{
	if (state->rename.count == 0)
		return FG_OK;
	fg_profile *renamed;
	fg_status status = rewrite(state, from, rename_frame, &renamed, error);

	if (status == FG_OK)
		status = rewrite(state, renamed, unify_renamed, made, error);
	fg_profile_free(renamed);
	return status;
}

fg_status fg_step_stable_names(fg_step_state *state, const fg_profile *from, fg_profile **made,
			       fg_error *error)
{
	return state->options->stable_names ? fg_profile_stabilize(from, state->notes, made, error)
					    : FG_OK;
}
