/* Rust names as a C++ demangler leaves them:
 * `_$LT$a..B$u20$as$u20$c..D$GT$::run::h0123456789abcdef`. */
#ifndef FG_NAMES_RUST_H
#define FG_NAMES_RUST_H

#include "lib/base/buffer.h"

/* Appends `<a::B as c::D>::run` and returns true if `name` is such a name, which its final hash
 * or an escape such as `$LT$` shows. Else appends nothing. Pass no module and no offset. */
bool fg_rust_name_tidy(fg_buffer *out, fg_str name);

fg_str fg_rust_name_without_hash(fg_str name);

#endif
