/* From a control frame's code to its name, file and line. */
#ifndef FG_RECORD_RUNTIMES_RUBY_CODE_H
#define FG_RECORD_RUNTIMES_RUBY_CODE_H

#include "record/runtimes/ruby/values.h"

/* These give a frame without a name if they cannot be read. */
fg_runtime_frame fg_ruby_frame_of_code(fg_inspection *in, uint64_t sequence, uint64_t pc);
fg_runtime_frame fg_ruby_frame_of_c_method(fg_inspection *in, uint64_t method_entry);

#endif
