/* Streaming XML. The one home of libxml2. No DTD, entity or network resource is ever loaded. */
#ifndef FG_COLLAPSE_DECODE_XML_H
#define FG_COLLAPSE_DECODE_XML_H

#include "collapse/reader.h"
#include "lib/base/buffer.h"

/* Its views last only as long as the call that it is passed to. */
typedef struct fg_xml_element {
	const char *name; /* Without its namespace. */
	const unsigned char **attributes;
	int attribute_count;
} fg_xml_element;

/* Each handler returns false to stop the reading. Text may come in several pieces. */
typedef struct fg_xml_handlers {
	bool (*open)(void *context, const fg_xml_element *element);
	bool (*text)(void *context, fg_str text);
	bool (*close)(void *context);
	void *context;
} fg_xml_handlers;

/* Empty if the element lacks it. `name` is such as "x" or "fg:x". For text, see below. */
fg_str fg_xml_attribute(const fg_xml_element *element, const char *name);

/* Replaces the contents of `out` by an attribute that may hold an ampersand. */
fg_str fg_xml_attribute_text(const fg_xml_element *element, const char *name, fg_buffer *out);

/* Reads to the end, or to the end of the line in which a handler stops it. */
fg_status fg_xml_read(fg_input *input, const fg_xml_handlers *handlers, fg_error *error);

/* The same for what other tools wrote. A document that ends early is reported as cut, and text
 * after it as skipped. Bytes that XML forbids are made printable as by fg_utf8_add_printable. */
fg_status fg_xml_read_part(fg_reading *reading, const fg_xml_handlers *handlers, fg_error *error);

#endif
