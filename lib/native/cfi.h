/* Call frame information, boiled down for one address to a rule that is quick to apply. */
#ifndef FG_NATIVE_CFI_H
#define FG_NATIVE_CFI_H

#include "lib/native/elf_file.h"
#include "lib/native/expression.h"

typedef enum fg_recovery_kind {
	FG_RECOVER_FROM_CFA,
	FG_RECOVER_FROM_REGISTER,
	FG_RECOVER_BY_EXPRESSION,
} fg_recovery_kind;

/* How to get one of the caller's values: a base plus `offset`, or an expression. */
typedef struct fg_recovery {
	uint8_t kind, target, base;
	bool in_memory; /* The result is the value's address. */
	uint64_t offset;
	fg_expression expression;
} fg_recovery;

typedef struct fg_cfi_rule {
	bool outermost;	   /* There is no return address: a thread began here. */
	bool signal_frame; /* The "caller" was interrupted, and made no call. */
	uint8_t return_register, count;
	fg_recovery cfa, saved[];
} fg_cfi_rule;

/* NULL if `cfi` is NULL or does not cover the address. The caller frees the rule, which points
 * into `cfi`. Without `arch`, only the two flags are filled in. */
fg_cfi_rule *fg_cfi_rule_at(Dwarf_CFI *cfi, const fg_arch *arch, uint64_t address);

/* For a frame of Go's, which has put `size` bytes on the stack since it was called. */
fg_cfi_rule *fg_cfi_rule_of_size(const fg_arch *arch, uint64_t size);

/* Replaces `rule`, which may be NULL, where the code at `address` shows better: in the trampoline
 * that ends a signal handler, and in prologues and epilogues whose CFI lags behind. */
fg_cfi_rule *fg_cfi_rule_amend(fg_cfi_rule *rule, const fg_elf_file *file, const fg_arch *arch,
			       uint64_t address);

/* Works out the stack pointer from the frame pointer, if the rule shows a frame record. The value
 * that `registers` has for it is taken as the least that it can be. */
void fg_cfi_rule_find_sp(const fg_cfi_rule *rule, const fg_arch *arch, fg_registers *registers);

/* Turns `registers` into the caller's. On failure they are left as they were. */
bool fg_cfi_rule_apply(const fg_cfi_rule *rule, const fg_arch *arch, fg_registers *registers,
		       fg_memory *memory);

#endif
