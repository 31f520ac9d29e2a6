#include "lib/cli/picture_name.h"

#include "lib/base/any_case.h"
#include "lib/base/array.h"
#include "lib/io/output.h"

static bool is_picture_name(const char *name)
{
	static const char *const extensions[] = {".svg", ".png", ".html", ".htm"};
	const char *extension = strrchr(name, '.');

	for (size_t i = 0; extension && i < FG_COUNT_OF(extensions); i++)
		if (fg_any_case_equal(fg_str_of(extension), fg_str_of(extensions[i])))
			return true;
	return false;
}

/* So that it can be pasted into a shell as an operand. */
static void write_file_name(fg_buffer *out, const char *name)
{
	if (*name == '-')
		fg_buffer_add_text(out, "./");
	for (const char *c = name; *c; c++) {
		if (fg_is_one_of(*c, " \t!\"#$&'()*;<>?[\\]^`{|}~"))
			fg_buffer_add_char(out, '\\');
		fg_buffer_add_char(out, *c);
	}
}

void fg_picture_name_note(const fg_notes *notes, const char *path)
{
	fg_buffer storage = {0}, word = {0};
	const char *name = fg_output_file_name(path, &storage);

	if (is_picture_name(name)) {
		write_file_name(&word, name);

		const char *file = fg_buffer_text(&word), *extension = strrchr(file, '.');

		if (!word.failed)
			fg_note(notes,
				"%s holds a profile, not a picture; to draw it: "
				"fg-render %s -o %.*s.graph%s",
				name, file, (int)(extension - file), file, extension);
	}
	fg_buffer_free(&word);
	fg_buffer_free(&storage);
}
