/* Finds and reads the stack of a running thread, without stopping it. Both return 0 or an errno. */
#ifndef FG_RECORD_LIVE_STACK_H
#define FG_RECORD_LIVE_STACK_H

#include <stddef.h>
#include <stdint.h>

/* The room of the stack that holds `sp`. ENOENT unless that is private memory without a file. */
int fg_live_stack_find(uint32_t tid, uint64_t sp, uint64_t *bottom, uint64_t *top);

int fg_live_stack_read(uint32_t tid, uint64_t start, void *out, size_t size);

#endif
