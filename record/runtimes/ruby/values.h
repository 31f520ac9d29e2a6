/* Ruby's layouts, and its strings, arrays and symbols. */
#ifndef FG_RECORD_RUNTIMES_RUBY_VALUES_H
#define FG_RECORD_RUNTIMES_RUBY_VALUES_H

#include "record/runtimes/common/runtime.h"

typedef enum fg_ruby_item {
	FG_RUBY_CACHED_CONTEXT = 1,
	FG_RUBY_CACHED_CODE,
	FG_RUBY_CACHED_C_METHOD,
} fg_ruby_item;

typedef struct fg_ruby_layout {
	uint32_t major, minor;
	uint16_t machine_stack;	 /* rb_execution_context_t: machine.stack_start */
	uint16_t thread_context; /* rb_thread_t: ec */
	uint16_t frame_size;	 /* The size of rb_control_frame_t. */
	uint16_t line_table;	 /* rb_iseq_constant_body: insns_info */
	uint64_t symbols;	 /* Where the process keeps the table of their names, or 0. */
} fg_ruby_layout;

/* Sets `in->state` to the layout. */
fg_opening fg_ruby_open(fg_inspection *in);

/* 0 unless it is an array that long. */
uint64_t fg_ruby_element(fg_inspection *in, uint64_t array, uint64_t index);

/* These two append to `in->text`. */
bool fg_ruby_read_string(fg_inspection *in, uint64_t string);
bool fg_ruby_read_symbol(fg_inspection *in, uint64_t id);

#endif
