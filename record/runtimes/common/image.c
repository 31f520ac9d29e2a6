#include "record/runtimes/common/image.h"

#include <stdlib.h>

bool fg_image_add(fg_image *image, fg_str name, fg_export symbol)
{
	return FG_INTERN_WITH(&image->names, name, image->exports, image->export_capacity,
			      symbol) != FG_NONE;
}

fg_export fg_image_find(const fg_image *image, const char *name)
{
	const uint32_t number = fg_strings_find(&image->names, fg_str_of(name));

	return number == FG_NONE ? (fg_export){0} : image->exports[number];
}

void fg_image_free(fg_image *image)
{
	fg_strings_free(&image->names);
	free(image->exports);
	*image = (fg_image){0};
}
