/* CRuby. Each thread or fiber has an execution context, whose control frames lie in one array. */
#ifndef FG_RECORD_RUNTIMES_RUBY_RUBY_H
#define FG_RECORD_RUNTIMES_RUBY_RUBY_H

#include "record/runtimes/common/runtime.h"

extern const fg_runtime fg_runtime_ruby;

#endif
