/* Stands in for render/backends/png.c: pango is not packaged for static linking, and needs fonts.
 */
#include "render/backends/backends.h"

fg_status fg_png_write(const fg_scene *scene, fg_output *output, const fg_notes *notes,
		       fg_error *error)
{
	(void)scene, (void)output, (void)notes;
	return fg_fail(error, FG_BAD_ARGUMENT,
		       "this static build leaves out PNG. Write SVG or HTML instead: an ordinary "
		       "build of fg-render turns either into a PNG");
}
