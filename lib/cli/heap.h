/* The allocator belongs to the whole process, so only a tool's top level tunes it. */
#ifndef FG_CLI_HEAP_H
#define FG_CLI_HEAP_H

/* For a tool that builds one large profile and exits: memory that a growing array leaves behind is
 * used again, which spares the page faults of fresh memory. */
void fg_heap_keep_freed_memory(void);

/* glibc reserves 64 MB of addresses for each thread's heap, for as long as any are left. Under
 * `ulimit -v` that starves the work at random, even with a limit of several times its needs. And
 * once none are left, allocations that succeed still leave ENOMEM in errno. */
void fg_heap_share_if_addresses_are_limited(void);

#endif
