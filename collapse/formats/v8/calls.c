#include "collapse/formats/v8/calls.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/hash.h"

enum {
	CALL_COST = 256 /* In bytes: a call, its slot in the index, and their room to grow. */
};

static uint32_t add_call(fg_v8_calls *calls, uint32_t scope, int64_t id)
{
	const fg_v8_call call = {.id = id, .scope = scope, .parent = FG_NONE, .node = FG_NONE};
	const bool added = calls->count < FG_NONE - 1 &&
			   FG_APPEND(calls->items, calls->count, calls->capacity, call);

	return fg_json_check_memory(calls->json, added) ? (uint32_t)calls->count - 1 : FG_NONE;
}

uint32_t fg_v8_calls_find(fg_v8_calls *calls, uint32_t scope, int64_t id)
{
	const uint32_t hash = (uint32_t)fg_hash_number(
		(uint64_t)id, fg_hash_number(scope, calls->builder->profile->seed));
	fg_index *index = &calls->index;
	fg_index_slot *slot;

	if (!fg_json_check_memory(calls->json, fg_index_prepare(index)))
		return FG_NONE;
	for (slot = fg_index_first(index, hash); slot->item; slot = fg_index_next(index, slot))
		if (calls->items[slot->item - 1].id == id &&
		    calls->items[slot->item - 1].scope == scope)
			return slot->item - 1;

	const uint32_t call = add_call(calls, scope, id);

	if (call != FG_NONE)
		fg_index_fill(index, slot, hash, call);
	return call;
}

void fg_v8_calls_commit(fg_v8_calls *calls, uint32_t scope)
{
	for (size_t i = 0; i < calls->draft_count; i++) {
		fg_v8_draft *draft = &calls->drafts[i];
		uint32_t parent = FG_NONE;

		if (draft->holder != FG_NONE)
			parent = calls->drafts[draft->holder].call;
		else if (draft->has_parent_id && draft->role != FG_V8_ROOT)
			parent = fg_v8_calls_find(calls, scope, draft->parent_id);
		draft->call = draft->has_id ? fg_v8_calls_find(calls, scope, draft->id)
					    : add_call(calls, scope, 0);
		if (draft->call == FG_NONE)
			break;

		fg_v8_call *call = &calls->items[draft->call];

		if (parent != FG_NONE)
			call->parent = parent;
		if (draft->role != FG_V8_UNDESCRIBED) {
			call->role = draft->role;
			call->frame = draft->frame;
			call->hits = draft->hits;
		}
	}
	calls->draft_count = 0;
}

/* Describes a call by the stack frame of the same id, if there is one. False if memory ran out. */
static bool borrow_description(fg_v8_calls *calls, uint32_t call)
{
	const uint32_t shared = fg_v8_calls_find(calls, FG_V8_SHARED_SCOPE, calls->items[call].id);

	/* Each thread gets its own copy of the stack frames that it uses. */
	if (shared == FG_NONE || !fg_expansion_spend(&calls->expansion, CALL_COST))
		return false;

	const fg_v8_call model = calls->items[shared];

	if (model.parent != FG_NONE) {
		const uint32_t parent = fg_v8_calls_find(calls, calls->items[call].scope,
							 calls->items[model.parent].id);

		if (parent == FG_NONE)
			return false;
		calls->items[call].parent = parent;
	}
	calls->items[call].role = model.role;
	calls->items[call].frame = model.frame;
	return true;
}

static uint32_t node_under(fg_v8_calls *calls, const fg_v8_call *call, uint32_t parent)
{
	uint32_t frame = call->frame;

	if (call->role == FG_V8_ROOT)
		return parent;
	if (call->role == FG_V8_UNDESCRIBED) {
		frame = fg_builder_named(calls->builder,
					 call->parent == FG_NONE ? FG_TRUNCATED : "");
		calls->undescribed++;
	}
	return fg_profile_child(calls->builder->profile, parent, frame);
}

fg_status fg_v8_calls_place(fg_v8_calls *calls, uint32_t call, uint32_t base, uint32_t *node,
			    fg_error *error)
{
	size_t depth = 0;

	for (; call != FG_NONE && calls->items[call].node == FG_NONE;
	     call = calls->items[call].parent) {
		if (calls->items[call].on_path)
			return fg_fail(error, FG_BAD_INPUT,
				       "a node of the call tree is its own ancestor");
		if (!FG_RESERVE(calls->path, calls->path_capacity, depth + 1) ||
		    (calls->items[call].role == FG_V8_UNDESCRIBED &&
		     !borrow_description(calls, call)))
			return fg_fail_memory(error);
		calls->items[call].on_path = true;
		calls->path[depth++] = call;
	}
	*node = call == FG_NONE ? base : calls->items[call].node;
	while (depth > 0) {
		fg_v8_call *next = &calls->items[calls->path[--depth]];

		*node = next->node = node_under(calls, next, *node);
	}
	return *node == FG_NONE ? fg_fail_memory(error) : FG_OK;
}

void fg_v8_calls_free(fg_v8_calls *calls)
{
	free(calls->items);
	free(calls->drafts);
	free(calls->open);
	free(calls->path);
	fg_index_free(&calls->index);
	fg_buffer_free(&calls->name);
	fg_strings_free(&calls->texts);
}
