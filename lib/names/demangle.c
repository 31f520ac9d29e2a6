#include "lib/names/demangle.h"

#include <setjmp.h>
#include <stdlib.h>

#include "lib/base/array.h"

/* Distributions disagree on where the header goes. */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* A symbol can refer back to its own parts, so a few hundred bytes may stand for terabytes. */
enum {
	LONGEST_NAME = 1024 * 1024
};

typedef int demangler(const char *symbol, int options, demangle_callbackref append, void *context);

typedef struct name_sink {
	fg_buffer *out;
	size_t start;
	jmp_buf too_long; /* libiberty gives a callback no other way to stop it. */
} name_sink;

static void append(const char *text, size_t length, void *context)
{
	name_sink *sink = context;

	if (sink->out->failed || sink->out->len - sink->start + length > LONGEST_NAME)
		longjmp(sink->too_long, 1);
	fg_buffer_add(sink->out, (fg_str){text, length});
}

static bool demangle_with(demangler *demangle, int options, const char *symbol, fg_buffer *out)
{
	name_sink sink = {.out = out, .start = out->len};

	if (setjmp(sink.too_long) == 0) {
		if (demangle(symbol, options, append, &sink))
			return true;
	}
	out->len = sink.start;
	return false;
}

/* The callback forms link only the two demanglers, whose licences allow it. */
bool fg_demangle(fg_buffer *out, const char *symbol)
{
	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
		return false;
	/* Rust goes first, because its legacy names are valid C++ ones too. */
	return demangle_with(rust_demangle_callback, DMGL_NO_OPTS, symbol, out) ||
	       demangle_with(cplus_demangle_v3_callback, DMGL_ANSI, symbol, out);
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

/* Takes a type that GCC spells its own way off the start of `*text`. */
static bool respell_builtin(fg_buffer *out, const char **text)
{
	static const char *const spellings[][2] = {
		{"long long unsigned int", "unsigned long long"}, {"long long int", "long long"},
		{"long unsigned int", "unsigned long"},		  {"long int", "long"},
		{"short unsigned int", "unsigned short"},	  {"short int", "short"},
		{"__int128 unsigned", "unsigned __int128"},
	};

	for (size_t i = 0; i < FG_COUNT_OF(spellings); i++) {
		size_t length = strlen(spellings[i][0]);

		if (strncmp(*text, spellings[i][0], length) == 0) {
			fg_buffer_add_text(out, spellings[i][1]);
			*text += length;
			return true;
		}
	}
	return false;
}

void fg_demangle_respell(fg_buffer *out, const char *name)
{
	uint64_t owed = 0; /* A bit for each open bracket: is a `const` due after this type? */

	for (const char *at = name; *at;) {
		bool starts_type = at > name && fg_is_one_of(at[-1], "<( ");

		if (starts_type && strncmp(at, "const ", strlen("const ")) == 0 &&
		    (at[-1] != ' ' || (at > name + 1 && at[-2] == ','))) {
			owed |= 1;
			at += strlen("const ");
			continue;
		}
		if (starts_type && respell_builtin(out, &at))
			continue;
		if (owed & 1 && fg_is_one_of(*at, "*&,>)")) {
			out->len -= out->len > 0 && out->data[out->len - 1] == ' ';
			fg_buffer_add_text(out, " const");
			owed ^= 1;
		}
		if (fg_is_one_of(*at, "<("))
			owed <<= 1;
		else if (fg_is_one_of(*at, ">)"))
			owed >>= 1;
		fg_buffer_add_char(out, *at++);
	}
}
