#include "lib/names/names.h"

#include "lib/names/parts.h"
#include "lib/names/spelling.h"

/* "java.util" from "java.util.HashMap.get", and "net/http" from "net/http.(*conn).serve". */
static fg_str dotted_package(fg_str name)
{
	size_t end = 0, dot = 0;

	for (; end < name.len && name.data[end] != '(' && name.data[end] != '['; end++) {
		if (name.data[end] == '/')
			dot = 0;
		else if (name.data[end] == '.' && dot == 0)
			dot = end;
	}
	if (dot == 0 || fg_name_part_is_dependent(fg_str_from(name, dot + 1)))
		return FG_STR("");
	if (memchr(name.data, '/', dot))
		return fg_str_slice(name, 0, dot);
	/* A JVM's package ends where a class starts, which a method follows. */
	for (size_t at = dot; at + 1 < end; at++)
		if (name.data[at] == '.' && name.data[at + 1] >= 'A' && name.data[at + 1] <= 'Z' &&
		    memchr(name.data + at + 1, '.', end - at - 1))
			return fg_str_slice(name, 0, at);
	return fg_str_slice(name, 0, dot);
}

fg_str fg_name_package(fg_str name)
{
	const fg_name_parts parts = fg_name_parse(name);
	fg_str first = name;

	if (parts.file.len > 0 && parts.spelling != FG_SPELLING_ANONYMOUS)
		return fg_str_basename(parts.file);
	if (fg_str_contains(name, FG_STR("`")) && fg_str_next_field(&name, '`', &first))
		return first;
	if (!fg_str_contains(name, FG_STR("::")))
		return dotted_package(name);

	size_t end = (size_t)((const char *)memmem(name.data, name.len, "::", 2) - name.data),
	       start = end;

	first = fg_str_slice(name, 0, end);
	/* A class from a JVM's map: com/example/Shop:::checkout. */
	if (fg_str_basename(first).len < first.len)
		return fg_str_slice(first, 0, first.len - fg_str_basename(first).len - 1);
	while (start > 0 && fg_name_is_word_character(name.data[start - 1]))
		start--;
	return fg_str_slice(name, start, end);
}

bool fg_module_is_library(fg_str module)
{
	fg_str file = fg_str_basename(module);

	return fg_str_ends_with(file, FG_STR(".so")) || fg_str_contains(file, FG_STR(".so.")) ||
	       fg_str_contains(file, FG_STR(".so ")) || fg_str_equal(file, FG_STR("[vdso]"));
}

fg_str fg_frame_module_name(const fg_frame_text *frame)
{
	fg_str name = frame->name, module;

	if (frame->kind == FG_KIND_KERNEL)
		return FG_STR("[kernel]");
	if (frame->kind == FG_KIND_THREAD || fg_str_equal(name, FG_STR(FG_TRUNCATED)))
		return FG_STR("");
	if (frame->module.len > 0 && frame->kind != FG_KIND_JIT)
		return fg_str_equal(frame->module, FG_STR("[unknown]"))
			       ? FG_STR("")
			       : fg_str_basename(frame->module);
	if (!fg_frame_is_unnamed(frame))
		return fg_name_package(name);
	if (name.data[0] != '[' || fg_str_has_at(name, 0, "[unknown"))
		return FG_STR("");
	module = fg_str_slice(name, 1, name.len - 1);
	for (size_t at = 0; at < module.len; at++)
		if (fg_str_has_at(module, at, "+0x") || fg_str_has_at(module, at, " <"))
			module.len = at;
	return module;
}
