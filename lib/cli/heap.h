/* The allocator belongs to the whole process, so only a tool's top level tunes it. */
#ifndef FG_CLI_HEAP_H
#define FG_CLI_HEAP_H

/* For a tool that builds one large profile and exits: memory that a growing array leaves behind is
 * used again, which spares the page faults of fresh memory. */
void fg_heap_keep_freed_memory(void);

#endif
