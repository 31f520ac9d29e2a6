/* On aarch64 a call leaves its return address in the link register, and a leaf function need not
 * store it. The kernel's walk of the frame pointers then skips that function's caller, so
 * `perf record -g` samples the register too. */
#ifndef FG_COLLAPSE_FORMATS_PERF_DATA_LEAF_CALLER_H
#define FG_COLLAPSE_FORMATS_PERF_DATA_LEAF_CALLER_H

#include "lib/native/process/address_space.h"
#include "lib/native/process/records.h"

#define FG_PERF_LINK_REGISTER (UINT64_C(1) << 30) /* In aarch64's sample_regs_user. */

/* The return address that belongs after the first entry of the user `chain`, given the link
 * register. 0 if none is missing there, or if the binary does not prove it. */
uint64_t fg_perf_leaf_caller(const fg_address_space *space, fg_addresses chain, uint64_t link);

#endif
