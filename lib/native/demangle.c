#include "lib/native/demangle.h"

#include <stdlib.h>

/* Distributions disagree on where the header goes. */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

static void append(const char *text, size_t length, void *out)
{
	fg_buffer_add(out, (fg_str){text, length});
}

/* The callback forms link only the two demanglers, whose licences allow it. */
bool fg_demangle(fg_buffer *out, const char *symbol)
{
	size_t start = out->len;

	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
		return false;
	/* Rust goes first, because its legacy names are valid C++ ones too. */
	if (rust_demangle_callback(symbol, DMGL_NO_OPTS, append, out))
		return true;
	out->len = start;
	if (cplus_demangle_v3_callback(symbol, DMGL_ANSI, append, out))
		return true;
	out->len = start;
	return false;
}

static void cut_at(char *text, const char *marker)
{
	char *found = strstr(text, marker);

	if (found && found != text)
		*found = '\0';
}

void fg_demangle_symbol(fg_buffer *out, const char *symbol)
{
	bool is_plt = fg_str_ends_with(fg_str_of(symbol), FG_STR("@plt"));
	char *bare = strdup(symbol);

	if (!bare) {
		out->failed = true;
		return;
	}
	cut_at(bare, "@");
	cut_at(bare, ".llvm.");
	cut_at(bare, ".__uniq.");
	if (!fg_demangle(out, bare))
		fg_buffer_add_text(out, bare);
	if (is_plt)
		fg_buffer_add_text(out, "@plt");
	free(bare);
}
