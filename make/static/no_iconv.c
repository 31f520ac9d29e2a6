/* glibc's iconv loads a library for each encoding. Here libxml2's own converters for UTF-16 stand
 * in for it, and other encodings are refused. The linker's --wrap sends the calls here. */
#include <errno.h>
#include <iconv.h>
#include <libxml/encoding.h>
#include <string.h>

/* fg-record reads no text, and does not link libxml2. */
#pragma weak xmlFindCharEncodingHandler

__typeof__(iconv_open) __wrap_iconv_open;
__typeof__(iconv) __wrap_iconv;
__typeof__(iconv_close) __wrap_iconv_close;

iconv_t __wrap_iconv_open(const char *to, const char *from)
{
	if (xmlFindCharEncodingHandler && strcmp(to, "UTF-8") == 0 &&
	    (strcmp(from, "UTF-16LE") == 0 || strcmp(from, "UTF-16BE") == 0))
		return xmlFindCharEncodingHandler(from);
	errno = EINVAL;
	return (iconv_t)-1;
}

size_t __wrap_iconv(iconv_t converter, char **in, size_t *in_left, char **out, size_t *room)
{
	const xmlCharEncodingHandler *handler = converter;
	int taken = (int)*in_left, made = (int)*room;
	const int result = handler->input((xmlChar *)*out, &made, (const xmlChar *)*in, &taken);

	*in += taken;
	*in_left -= (size_t)taken;
	*out += made;
	*room -= (size_t)made;
	errno = EILSEQ;
	return result == -2 ? (size_t)-1 : 0;
}

int __wrap_iconv_close(iconv_t converter)
{
	(void)converter;
	return 0;
}
