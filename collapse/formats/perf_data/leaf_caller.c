#include "collapse/formats/perf_data/leaf_caller.h"

#include "lib/native/unwind/frame.h"

static bool keeps_return_address_in_link(const fg_site *site)
{
	const fg_cfi_rule *rule = site->rule;

	if (!rule)
		return site->in_plt;
	if (rule->outermost || rule->signal_frame || rule->return_register != fg_arch_arm64.link)
		return false;
	for (size_t i = 0; i < rule->count; i++)
		if (rule->saved[i].target == fg_arch_arm64.link)
			return false;
	return true;
}

static bool calls_directly(const fg_native_frame *caller, const fg_native_frame *callee)
{
	const fg_code_facts *facts = caller->module == callee->module
					     ? fg_module_code_facts(caller->module, caller->offset)
					     : NULL;

	return facts && facts->call == FG_CALL_DIRECT && callee->site->function != 0 &&
	       facts->call_target == callee->site->function;
}

uint64_t fg_perf_leaf_caller(const fg_address_space *space, fg_addresses chain, uint64_t link)
{
	if (chain.count == 0 || space->count == 0)
		return 0;
	/* Pointer authentication signs the bits above the address space. */
	link &= UINT64_MAX >> __builtin_clzll((space->mappings[space->count - 1].end - 1) | 1);
	if (chain.count > 1 && chain.items[1] == link)
		return 0;
	const fg_native_frame leaf = fg_frame_at(space, chain.items[0], true);
	const fg_native_frame caller = fg_frame_at(space, link, false);

	if (!leaf.site || !caller.mapped)
		return 0;
	/* Once a function has made a call, the register points into that function itself. */
	if (caller.site && caller.module == leaf.module &&
	    caller.site->function == leaf.site->function)
		return keeps_return_address_in_link(leaf.site) && calls_directly(&caller, &leaf)
			       ? link
			       : 0;
	/* A call of this very function also covers a prologue that has stored the register, and
	 * has not yet linked its frame record. */
	return keeps_return_address_in_link(leaf.site) || calls_directly(&caller, &leaf) ? link : 0;
}
