#include "record/runtimes/hotspot/sites.h"

#include "lib/base/array.h"
#include "lib/native/arch/x86_instruction.h"
#include "record/runtimes/hotspot/methods.h"

enum {
	MOST_INLINED = 128,
	LONGEST_PROLOGUE = 96,
	MISS_LIFETIME = 100000000,
	POP_RBP = 0x5d,
};

/* HotSpot's PcDesc. It describes the code that ends at its offset. */
typedef struct pc_description {
	int32_t offset;
	uint32_t scope, objects, flags;
} pc_description;

typedef struct inline_scope {
	uint32_t method, bytecode; /* An index into the metadata, and one into the method. */
} inline_scope;

static pc_description description_at(fg_inspection *in, const fg_jvm_blob *blob, size_t index)
{
	pc_description read;

	fg_peek_nearby(in->memory, blob->descriptions + index * sizeof read, &read, sizeof read);
	return read;
}

/* Innermost first. Returns their count, which is 0 if they cannot be read. */
static size_t read_scopes(fg_inspection *in, const fg_jvm_blob *blob, uint32_t offset,
			  inline_scope *scopes)
{
	const fg_jvm_layout *layout = in->state;
	size_t count = 0;

	while (offset != 0) {
		char bytes[16];
		fg_str stream = {bytes, fg_peek_some(in->memory, blob->scopes + offset, bytes,
						     sizeof bytes)};

		if (stream.len == 0 || count == MOST_INLINED)
			return 0;
		offset = fg_jvm_take_number(layout, &stream);
		scopes[count].method = fg_jvm_take_number(layout, &stream);
		/* The entry to a method counts as -1. */
		scopes[count].bytecode = fg_jvm_take_number(layout, &stream);
		scopes[count].bytecode -= scopes[count].bytecode > 0;
		count++;
	}
	return count;
}

/* Unless told otherwise, the compilers describe only calls and safepoints. Code between two of them
 * is known to belong only to the methods that they share. Returns how many of `after` to skip. */
static size_t keep_common(const inline_scope *before, size_t before_count, inline_scope *after,
			  size_t count)
{
	while (count > 0 && before_count > 0 &&
	       before[before_count - 1].method == after[count - 1].method) {
		count--;
		if (before[--before_count].bytecode != after[count].bytecode) {
			after[count].bytecode = UINT32_MAX;
			break;
		}
	}
	return count;
}

static size_t read_methods(fg_inspection *in, const fg_jvm_blob *blob, uint64_t pc, bool is_running,
			   fg_runtime_frame *frames)
{
	const fg_jvm_layout *layout = in->state;
	const size_t described =
		(uint32_t)(blob->descriptions_end - blob->descriptions) / sizeof(pc_description);
	const int64_t offset = (int64_t)(pc - blob->code);
	inline_scope scopes[MOST_INLINED], earlier[MOST_INLINED];
	size_t at, count = 0, skipped = 0;

	FG_BISECT(at, described, description_at(in, blob, at).offset < offset + is_running);
	if (at > 0 && at < described) {
		const pc_description next = description_at(in, blob, at);

		count = read_scopes(in, blob, next.scope, scopes);
		if (next.offset != offset && !layout->describes_all_code)
			skipped = keep_common(earlier,
					      read_scopes(in, blob,
							  description_at(in, blob, at - 1).scope,
							  earlier),
					      scopes, count);
	}
	for (size_t i = skipped; i < count; i++) {
		const uint64_t method = fg_peek_word(
			in->memory, blob->metadata + (scopes[i].method - 1) * (uint64_t)FG_WORD);

		frames[i - skipped] = fg_jvm_frame_of(in, method, scopes[i].bytecode, 0);
		frames[i - skipped].is_inlined = i + 1 < count;
	}
	if (skipped < count)
		return count - skipped;
	frames[0] = fg_jvm_frame_of(in, blob->method, UINT32_MAX, 0);
	return 1;
}

static size_t read_code(void *memory, uint64_t address, uint8_t *code, size_t size)
{
	return fg_peek_some(memory, address, code, size);
}

static fg_generated_rule by_size(uint64_t size, bool saves_fp)
{
	return (fg_generated_rule){
		.kind = FG_RULE_BY_SIZE, .size = (uint32_t)size, .saves_fp = saves_fp};
}

/* Adds up what the instructions before `pc` have put on the stack. */
static fg_generated_rule rule_in_prologue(fg_inspection *in, const fg_jvm_blob *blob, uint64_t pc)
{
	uint8_t code[LONGEST_PROLOGUE + 16];
	fg_generated_rule rule = by_size(FG_WORD, false);
	fg_x86_instruction next;

	if (pc <= blob->verified_entry)
		return rule;
	fg_peek(in->memory, blob->verified_entry, code, sizeof code);
	for (size_t at = 0; at < pc - blob->verified_entry; at += next.length) {
		if (at >= LONGEST_PROLOGUE || !fg_x86_decode(code + at, sizeof code - at, &next))
			return (fg_generated_rule){0};
		if (next.effect == FG_X86_PUSH_FP || next.effect == FG_X86_GROW)
			rule.size += (uint32_t)next.amount;
		/* The register is changed only after it was saved. */
		rule.saves_fp |= next.effect == FG_X86_LINK;
	}
	return rule;
}

static bool follows_call(fg_inspection *in, uint64_t pc)
{
	const fg_jvm_layout *layout = in->state;
	uint8_t before[FG_CODE_BEFORE];
	uint64_t target;

	return pc == fg_peek_word(in->memory, layout->call_stub_return_at) ||
	       (fg_peek(in->memory, pc - sizeof before, before, sizeof before) &&
		fg_arch_x86_64.call_ending(before, pc, &target) != FG_CALL_NONE);
}

static fg_generated_rule find_rule(fg_inspection *in, const fg_jvm_blob *blob, uint64_t pc,
				   bool is_running)
{
	if (blob->kind == FG_JVM_INTERPRETER)
		return (fg_generated_rule){.kind = FG_RULE_BY_SENDER};
	/* A virtual thread's frames end at a stub that no call has come from. */
	if (blob->kind != FG_JVM_METHOD && !is_running && !follows_call(in, pc))
		return (fg_generated_rule){0};
	if (blob->kind == FG_JVM_DISPATCH || (blob->kind == FG_JVM_METHOD && blob->frame_size == 0))
		return by_size(FG_WORD, false);
	if (blob->kind == FG_JVM_ADAPTER)
		return (fg_generated_rule){0};
	if (blob->kind == FG_JVM_METHOD && is_running &&
	    (pc <= blob->verified_entry || pc < blob->prologue_end))
		return rule_in_prologue(in, blob, pc);
	/* A method that is stopped at the safepoint of its return has no frame either. */
	if (is_running || (blob->kind == FG_JVM_METHOD && pc < blob->stubs)) {
		const fg_frame_shape shape =
			fg_arch_x86_64.shape_ahead(read_code, in->memory, pc, false);

		if (shape == FG_SHAPE_BARE)
			return by_size(FG_WORD, false);
		if (shape == FG_SHAPE_PUSHED || (fg_peek_u16(in->memory, pc) & 0xff) == POP_RBP)
			return by_size(2 * FG_WORD, true);
	}
	return blob->frame_size ? by_size(blob->frame_size, true)
				: (fg_generated_rule){.kind = FG_RULE_BY_RECORD};
}

/* Stacks keep old words for long that point into the code cache, but at no code. */
static const fg_jvm_blob *find_blob_unless_missed(fg_inspection *in, uint64_t pc)
{
	const fg_cache_key key = {FG_JVM_CACHED_MISS, pc, 0};
	uint64_t *missed_at = fg_cache_find(&in->cache, key);

	if (missed_at && in->time - *missed_at < MISS_LIFETIME)
		return NULL;
	const fg_jvm_blob *blob = fg_jvm_find_blob(in, pc);

	if (!blob && (missed_at || (missed_at = fg_cache_put(&in->cache, key, sizeof *missed_at))))
		*missed_at = in->time;
	return blob;
}

const fg_jvm_site *fg_jvm_find_site(fg_inspection *in, uint64_t pc, bool is_running)
{
	const fg_cache_key key = {FG_JVM_CACHED_SITE, pc, is_running};
	fg_jvm_site *site = fg_cache_find(&in->cache, key);
	const fg_jvm_blob *blob = site ? fg_jvm_blob_at(in, site->blob) : NULL;
	fg_runtime_frame frames[MOST_INLINED];
	size_t count = 1;

	if (blob && blob->identity == site->identity && !site->has_unknown)
		return site;
	if (!(blob = find_blob_unless_missed(in, pc - !is_running)))
		return NULL;
	if (blob->kind == FG_JVM_METHOD)
		count = read_methods(in, blob, pc, is_running, frames);
	else
		frames[0] = (fg_runtime_frame){.name = blob->name};

	const fg_generated_rule rule = find_rule(in, blob, pc, is_running);

	/* What was read from a process that ended meanwhile is in doubt. */
	if (!fg_inspection_is_alive(in) ||
	    !(site = fg_cache_put(&in->cache, key, sizeof *site + count * sizeof *frames)))
		return NULL;
	*site = (fg_jvm_site){blob->kind, rule, blob->address, blob->identity, .count = count};
	site->is_deoptimised = blob->kind == FG_JVM_METHOD && !is_running && pc >= blob->stubs;
	for (size_t i = 0; i < count; i++)
		site->has_unknown |= !frames[i].name;
	site->rule.pc = pc - !is_running;
	memcpy(site->frames, frames, count * sizeof *frames);
	return site;
}
