#include "render/names.h"

#include "lib/base/array.h"

enum {
	KEPT_COMPONENTS = 3,
	RUST_HASH_LENGTH = sizeof "::h0123456789abcdef" - 1,
};

static bool is_word_character(char c)
{
	return fg_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' ||
	       (unsigned char)c >= 0x80;
}

static fg_str from(fg_str text, size_t at)
{
	return fg_str_slice(text, at, text.len);
}

static bool is_at(fg_str text, size_t at, const char *part)
{
	return fg_str_starts_with(from(text, at), fg_str_of(part));
}

static bool is_operator_at(fg_str text, size_t at)
{
	return is_at(text, at, "operator") && (at == 0 || !is_word_character(text.data[at - 1])) &&
	       at + 8 < text.len && !is_word_character(text.data[at + 8]);
}

/* Where the source starts in "parse:parse.c:88", the form of --srcline, or 0. */
static size_t find_source_line(fg_str name, size_t line_colon)
{
	size_t at = line_colon;

	while (at > 0 && name.data[at - 1] != ':')
		at--;
	return at > 1 && name.data[at - 2] != ':' && memchr(name.data + at, '.', line_colon - at)
		       ? at
		       : 0;
}

static bool is_url_at(fg_str name, size_t at)
{
	while (at < name.len && is_word_character(name.data[at]))
		at++;
	return is_at(name, at, "://");
}

/* Scripting runtimes add the source: "parse (json/decoder.py:12)", "JS:*parse /app/main.js:3:9",
 * "Shop#buy - /app/shop.rb". Takes it off `*name` and returns it. */
static fg_str take_location(fg_str *name)
{
	size_t end = name->len - fg_str_ends_with(*name, FG_STR(")")), digits = end, start = 0;

	while (digits > 0 && fg_is_digit(name->data[digits - 1]))
		digits--;
	const bool has_line = digits < end && digits > 0 && name->data[digits - 1] == ':';

	if (is_at(*name, 0, "(anonymous ") && has_line)
		return FG_STR("");
	for (size_t at = 1; at + 2 < end; at++) {
		if (name->data[at - 1] != ' ')
			continue;
		const bool certain = is_at(*name, at, "/") || is_at(*name, at, "- ") ||
				     is_url_at(*name, at + is_at(*name, at, "(")) ||
				     (is_at(*name, at, "(") &&
				      (has_line || fg_str_ends_with(*name, FG_STR(".py)"))));

		if (certain || has_line)
			start = at;
		if (certain)
			break;
	}
	if (start == 0 && has_line)
		start = find_source_line(*name, digits - 1);
	if (start == 0)
		return FG_STR("");
	const bool bracketed = is_at(*name, start, "(");
	const fg_str location =
		fg_str_slice(*name, start + (is_at(*name, start, "- ") ? 2 : bracketed),
			     bracketed ? end : name->len);

	name->len = start - 1;
	return location;
}

/* V8 starts a name with how the code was compiled, as in "JS:*" and "LazyCompile:~". */
static fg_str without_tier(fg_str name)
{
	static const char *const tiers[] = {
		"JS:",	    "LazyCompile:",    "Function:", "InterpretedFunction:",
		"Builtin:", "BytecodeHandler:"};

	for (size_t i = 0; i < FG_COUNT_OF(tiers); i++) {
		size_t at = strlen(tiers[i]);

		if (!is_at(name, 0, tiers[i]) || is_at(name, at, ":"))
			continue;
		while (at < name.len && fg_is_one_of(name.data[at], "*~^+'"))
			at++;
		return from(name, at);
	}
	return name;
}

static fg_str without_rust_hash(fg_str name)
{
	if (name.len <= RUST_HASH_LENGTH || !is_at(name, name.len - RUST_HASH_LENGTH, "::h"))
		return name;
	for (size_t at = name.len - RUST_HASH_LENGTH + 3; at < name.len; at++)
		if (!fg_is_hex_digit(name.data[at]))
			return name;
	return fg_str_slice(name, 0, name.len - RUST_HASH_LENGTH);
}

static fg_str without_parameters(fg_str name)
{
	size_t at = name.len - (fg_str_ends_with(name, FG_STR(") const")) ? 6 : 0), depth = 0;

	if (at == 0 || name.data[at - 1] != ')')
		return name;
	do {
		at--;
		depth += (size_t)(name.data[at] == ')') - (size_t)(name.data[at] == '(');
	} while (depth > 0 && at > 0);

	fg_str before = fg_str_slice(name, 0, at);

	return at == 0 || name.data[at - 1] == ' ' || fg_str_ends_with(before, FG_STR("operator"))
		       ? name
		       : before;
}

/* The length of the <...> group that starts `text`, or 0 if it never closes. */
static size_t angle_group_length(fg_str text)
{
	size_t depth = 0;

	for (size_t at = 0; at < text.len; at++) {
		if (text.data[at] == '<')
			depth++;
		else if (text.data[at] == '>' && at > 0 && text.data[at - 1] != '-' && --depth == 0)
			return at + 1;
	}
	return 0;
}

static bool holds_template_arguments(fg_str before, fg_str group)
{
	bool has_word = false;

	for (size_t i = 0; i < group.len; i++)
		has_word |= is_word_character(group.data[i]);
	return has_word && before.len > 0 && !fg_str_equal(group, FG_STR("<init>")) &&
	       !fg_str_equal(group, FG_STR("<clinit>")) && !is_at(group, 0, "<lambda") &&
	       (is_word_character(before.data[before.len - 1]) ||
		fg_str_ends_with(before, FG_STR("::")) ||
		fg_str_contains(from(before, before.len > 12 ? before.len - 12 : 0),
				FG_STR("operator")));
}

/* Appends `name` with `mark` in place of each list of template arguments. */
static void add_without_templates(fg_buffer *out, fg_str name, fg_str mark)
{
	for (size_t at = 0, length; at < name.len; at += length) {
		fg_str before = fg_str_slice(name, 0, at);

		length = 1;
		if (is_operator_at(name, at)) {
			for (length = 8; at + length < name.len && length < 11 &&
					 fg_is_one_of(name.data[at + length], "<>=-");)
				length++;
		} else if (name.data[at] == '<') {
			length = angle_group_length(from(name, at));
			if (length == 0) {
				length = name.len - at;
			} else if (holds_template_arguments(before,
							    fg_str_slice(name, at, at + length))) {
				if (mark.len == 0 && fg_str_ends_with(before, FG_STR("::")) &&
				    out->len >= 2)
					out->len -= 2;
				fg_buffer_add(out, mark);
				continue;
			}
		}
		fg_buffer_add(out, fg_str_slice(name, at, at + length));
	}
}

/* Splits Rust's "<Type as Trait>::method" into "Type" and "::method". Any other name is all rest.
 */
static fg_str take_self_type(fg_str *name)
{
	size_t length = is_at(*name, 0, "<") ? angle_group_length(*name) : 0, end = 1;

	if (length == 0 || !is_at(*name, length, "::"))
		return FG_STR("");
	while (end < length - 1 && !is_at(*name, end, " as "))
		end += name->data[end] == '<' ? angle_group_length(from(*name, end)) : 1;

	fg_str type = fg_str_slice(*name, 1, end);

	*name = from(*name, length);
	return type;
}

/* Closures and compilers' copies mean nothing without the function that they belong to. */
static bool depends_on_previous(fg_str component)
{
	static const char *const starts[] = {
		"{",	 "_{",	  "<",		"so.",	     "so`",   "dylib`",	    "dll`",
		"exe`",	 "$_",	  "operator()", "isra.",     "part.", "constprop.", "lto_priv.",
		"llvm.", "cold.", "gowrap",	"deferwrap", "py:",   "js:",	    "rb:"};
	static const char *const wholes[] = {"cold", "abi0", "localalias", "so",  "js",	  "py",
					     "rb",   "out",  "exe",	   "dll", "dylib"};

	for (size_t i = 0; i < FG_COUNT_OF(starts); i++)
		if (is_at(component, 0, starts[i]))
			return true;
	for (size_t i = 0; i < FG_COUNT_OF(wholes); i++)
		if (fg_str_equal(component, fg_str_of(wholes[i])))
			return true;
	size_t digit_at = is_at(component, 0, "func") ? 4 : 0;

	return component.len == 0 ||
	       (digit_at < component.len && fg_is_digit(component.data[digit_at]));
}

static size_t separator_length(fg_str name, size_t at, bool has_return_type)
{
	size_t colons = 0;

	while (at + colons < name.len && name.data[at + colons] == ':')
		colons++;
	if (colons >= 2)
		return colons;
	return name.data[at] == '.' || name.data[at] == '/' || name.data[at] == '`' ||
	       (name.data[at] == ' ' && has_return_type);
}

/* Fills `starts` with where the last components begin, the very last first; 0 if there are fewer.
 */
static void find_last_components(fg_str name, bool has_return_type, size_t starts[KEPT_COMPONENTS])
{
	size_t depth = 0;

	for (size_t at = 0; at < name.len && (depth > 0 || !is_operator_at(name, at)); at++) {
		char c = name.data[at];
		size_t length = depth == 0 ? separator_length(name, at, has_return_type) : 0;

		if (c == '(' || c == '[' || c == '{' || c == '<')
			depth++;
		else if (depth > 0 && (c == ')' || c == ']' || c == '}' || c == '>'))
			depth--;
		if (length == 0)
			continue;
		at += length - 1;
		if (!depends_on_previous(from(name, at + 1))) {
			memmove(starts + 1, starts, (KEPT_COMPONENTS - 1) * sizeof *starts);
			starts[0] = at + 1;
		}
	}
}

/* Keeps what was appended since `start` as a form, if it beats the shortest so far. */
static void end_form(fg_buffer *forms, size_t start, size_t *shortest)
{
	if (forms->len > start && forms->len - start < *shortest) {
		*shortest = forms->len - start;
		fg_buffer_add_char(forms, '\n');
	} else {
		forms->len = start;
	}
}

static void add_form(fg_buffer *forms, fg_str form, size_t *shortest)
{
	size_t start = forms->len;

	fg_buffer_add(forms, form);
	end_form(forms, start, shortest);
}

void fg_name_shorten(fg_buffer *forms, fg_str name)
{
	size_t shortest = name.len, start = forms->len, starts[KEPT_COMPONENTS] = {0};
	fg_buffer plain = {0};

	if (name.len == 0 || (name.data[0] == '[' && name.data[name.len - 1] == ']'))
		return;
	fg_str file = fg_str_basename(take_location(&name));

	name = without_parameters(without_rust_hash(without_tier(name)));
	fg_str self_type = take_self_type(&name);

	add_without_templates(forms, self_type, FG_STR("<…>"));
	add_without_templates(forms, name, FG_STR("<…>"));
	if (file.len > 0) {
		fg_buffer_add_text(forms, name.len > 0 ? " " : "");
		fg_buffer_add(forms, file);
	}
	end_form(forms, start, &shortest);

	add_without_templates(&plain, self_type, FG_STR(""));
	add_without_templates(&plain, name, FG_STR(""));
	fg_str bare = fg_buffer_str(&plain);

	add_form(forms, bare, &shortest);
	find_last_components(bare, bare.len < name.len || fg_str_contains(bare, FG_STR("::")),
			     starts);
	for (size_t i = KEPT_COMPONENTS; i > 0; i--)
		add_form(forms, from(bare, starts[i - 1]), &shortest);
	/* A narrow frame should not spend its few characters on "__". */
	for (bare = from(bare, starts[0]); is_at(bare, 0, "_");)
		bare = from(bare, 1);
	add_form(forms, bare, &shortest);
	forms->failed |= plain.failed;
	fg_buffer_free(&plain);
}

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
	if (dot == 0 || depends_on_previous(from(name, dot + 1)))
		return FG_STR("");
	/* A JVM's package ends where a class starts, which a method follows. */
	for (size_t at = dot; at + 1 < end && !memchr(name.data, '/', dot); at++)
		if (name.data[at] == '.' && name.data[at + 1] >= 'A' && name.data[at + 1] <= 'Z' &&
		    memchr(name.data + at + 1, '.', end - at - 1))
			return fg_str_slice(name, 0, at);
	return fg_str_slice(name, 0, dot);
}

fg_str fg_name_package(fg_str name)
{
	fg_str location = take_location(&name), first = name;

	if (location.len > 0) {
		while (location.len > 0 && (fg_is_digit(location.data[location.len - 1]) ||
					    location.data[location.len - 1] == ':'))
			location.len--;
		return fg_str_basename(location);
	}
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
	while (start > 0 && is_word_character(name.data[start - 1]))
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
	if (name.data[0] != '[' || is_at(name, 0, "[unknown"))
		return FG_STR("");
	module = fg_str_slice(name, 1, name.len - 1);
	for (size_t at = 0; at < module.len; at++)
		if (is_at(module, at, "+0x") || is_at(module, at, " <"))
			module.len = at;
	return module;
}
