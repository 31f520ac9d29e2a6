/* The rules for a function's name that hold whichever tool printed it. */
#ifndef FG_COLLAPSE_SYMBOL_TEXT_H
#define FG_COLLAPSE_SYMBOL_TEXT_H

#include "lib/base/buffer.h"

static inline bool fg_symbol_has_char(fg_str text, char c)
{
	return text.len > 0 && memchr(text.data, c, text.len);
}

/* The kernel adds this to the path of a mapped file that has been removed or replaced. */
#define FG_DELETED FG_STR(" (deleted)")

static inline fg_str fg_module_without_deleted(fg_str path)
{
	path.len -= fg_str_ends_with(path, FG_DELETED) ? FG_DELETED.len : 0;
	return path;
}

/* Cuts a final " (MODULE)" off a frame. The module may hold brackets of its own. */
bool fg_symbol_cut_module(fg_str *frame, fg_str *module);

/* Removes a final argument list, with its qualifiers. */
fg_str fg_symbol_without_arguments(fg_str symbol);

/* Appends `text` with each `;` turned to `:`, and each blank to `_` if so asked. */
void fg_symbol_write_foldable(fg_buffer *out, fg_str text, bool join_words);

#endif
