#include "record/runtimes/python/layout.h"

#include <stdio.h>
#include <sys/param.h>

#include "lib/base/array.h"

enum {
	DEBUG_OFFSETS_FREE_THREADED = 16,
	FINAL_RELEASE = 0xf,
};

/* clang-format off */
static const fg_python_layout layouts[] = {
	/*   thread                       frame                       code */
	{ 8, {32,  0,  8,   8, 176,  24}, {24, 32, 48, 104, 360,  0}, {104, 112, 40, 120,   0},
	 48, 72, .cached_keys = 872},
	{ 9, {32,  0,  8,   8, 176,  24}, {24, 32, 48, 104, 360,  0}, {104, 112, 40, 120,   0},
	 48, 72, .cached_keys = 864},
	{10, {32,  0,  8,   8, 176,  24}, {24, 32, 48,  96, 352,  0}, {104, 112, 40, 120,   0},
	 48, 72, .cached_keys = 872},
	{11, {40,  0, 16,   8, 152,  56}, {48, 32,  8,  56,  72, 68}, {112, 128, 72, 136, 184},
	 48, 72, .cached_keys = 872},
	{12, {40,  0, 72,   8, 136,  56}, { 8,  0, 24,  56,  72, 70}, {112, 128, 68, 136, 192},
	 40, 56, .cached_keys = 880},
	{13, {40, 64, 72, 168, 192, 184}, { 8,  0, 24,  56,  72, 70}, {112, 128, 68, 136, 200},
	 40, 56, .cached_keys = 880},
	{14, {40, 64, 72, 192, 216, 208}, { 8,  0, 24,  56,  80, 74}, {112, 128, 68, 136, 208},
	 40, 56, .cached_keys = 880},
};
/* clang-format on */

/* As in PY_VERSION_HEX. Before 3.11 only the functions that each version added tell. */
static uint32_t find_version(fg_inspection *in)
{
	static const char *const added[] = {"Py_NewRef", "PyFrame_GetCode", "Py_BytesMain"};
	const uint64_t stated = fg_inspection_symbol(in, "Py_Version");
	uint32_t minor = 10;

	if (stated)
		return fg_peek_u32(in->memory, stated);
	while (minor > 7 && !fg_inspection_symbol(in, added[10 - minor]))
		minor--;
	return 3U << 24 | minor << 16 | FINAL_RELEASE << 4;
}

/* A patch release may move the fields of these structures, and so it states where they are. */
static bool read_debug_offsets(fg_inspection *in, fg_python_layout *layout)
{
	uint32_t *const fields[] = {&layout->thread.interpreters, &layout->thread.next_interpreter,
				    &layout->thread.threads,	  &layout->thread.next,
				    &layout->thread.id,		  &layout->thread.frame};
	uint8_t offsets[FG_PY_LARGEST_STRUCT];

	if (!fg_peek(in->memory, layout->runtime, offsets, sizeof offsets) ||
	    memcmp(offsets, "xdebugpy", FG_WORD) != 0 ||
	    fg_word_at(offsets, DEBUG_OFFSETS_FREE_THREADED))
		return false;
	for (size_t i = 0; i < FG_COUNT_OF(fields); i++)
		*fields[i] = fg_u32_at(offsets, *fields[i]);
	return MAX(MAX(layout->thread.next, layout->thread.id), layout->thread.frame) <=
	       FG_PY_LARGEST_STRUCT - FG_WORD;
}

/* The name of a build whose objects are laid out otherwise, or NULL. */
static const char *find_variant(const fg_inspection *in, uint32_t version)
{
	if (fg_inspection_symbol(in, "_Py_MergeZeroLocalRefcount"))
		return " without the GIL";
	if (fg_inspection_symbol(in, "_Py_ForgetReference") && version < 0x030d0000)
		return " with traced references";
	return (version >> 4 & 0xf) == FINAL_RELEASE ? NULL : " before its release";
}

fg_opening fg_python_open(fg_inspection *in)
{
	fg_python_layout *layout = in->state;
	const uint32_t version = find_version(in), minor = version >> 16 & 0xff;
	const char *variant = find_variant(in, version);

	if (version == 0)
		return FG_OPENING_LATER;
	snprintf(in->version, sizeof in->version, "%u.%u%s", version >> 24, minor,
		 variant ? variant : "");
	if (variant || version >> 24 != 3 || minor - layouts[0].minor >= FG_COUNT_OF(layouts))
		return FG_OPENING_UNSUPPORTED;
	*layout = layouts[minor - layouts[0].minor];
	layout->runtime = fg_inspection_symbol(in, "_PyRuntime");
	layout->code_type = fg_inspection_symbol(in, "PyCode_Type");
	layout->string_type = fg_inspection_symbol(in, "PyUnicode_Type");
	if (minor >= 13 && !read_debug_offsets(in, layout)) {
		snprintf(in->version, sizeof in->version, "3.%u in an unusual build", minor);
		return fg_peek_word(in->memory, layout->runtime) ? FG_OPENING_UNSUPPORTED
								 : FG_OPENING_LATER;
	}
	/* The dynamic linker may still be at work. */
	if (!fg_peek_word(in->memory, layout->runtime + layout->thread.interpreters))
		return FG_OPENING_LATER;
	fg_inspection_find_evaluator(in, "_PyEval_EvalFrameDefault");
	return FG_OPENING_DONE;
}
