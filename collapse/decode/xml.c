#include "collapse/decode/xml.h"

#include <errno.h>
#include <libxml/parser.h>
#include <pthread.h>

#include "lib/base/utf8.h"

enum {
	/* libxml2 refuses to hold 10 MB of unparsed text, and a line may be longer. */
	PIECE = 64 * 1024,
	FIELDS_PER_ATTRIBUTE = 5, /* Name, prefix, namespace, and the value's start and end. */
};

typedef struct xml_parser {
	xmlParserCtxtPtr xml;
	const fg_xml_handlers *handlers;
	fg_buffer mended;
	uint64_t depth, most_depth;
	bool stopped, too_deep, other_encoding;
} xml_parser;

static bool is_named(const unsigned char **fields, const char *name)
{
	const char *prefix = (const char *)fields[1];
	const size_t length = prefix ? strlen(prefix) : 0;

	if (prefix && (strncmp(name, prefix, length) != 0 || name[length] != ':'))
		return false;
	return strcmp((const char *)fields[0], prefix ? name + length + 1 : name) == 0;
}

fg_str fg_xml_attribute(const fg_xml_element *element, const char *name)
{
	for (int i = 0; i < element->attribute_count; i++) {
		const unsigned char **fields =
			element->attributes + (ptrdiff_t)i * FIELDS_PER_ATTRIBUTE;

		if (is_named(fields, name))
			return (fg_str){(const char *)fields[3], (size_t)(fields[4] - fields[3])};
	}
	return FG_STR("");
}

fg_str fg_xml_attribute_text(const fg_xml_element *element, const char *name, fg_buffer *out)
{
	const fg_str raw = fg_xml_attribute(element, name);

	out->len = 0;
	/* With entities turned off, libxml2 hands over each ampersand in this form. */
	for (size_t at = 0; at < raw.len; at += fg_str_has_at(raw, at, "&#38;") ? 5 : 1)
		fg_buffer_add_char(out, raw.data[at]);
	return fg_buffer_str(out);
}

static void stop_unless(xml_parser *p, bool go_on)
{
	if (go_on)
		return;
	p->stopped = true;
	p->too_deep |= p->depth > p->most_depth;
	xmlStopParser(p->xml);
}

static void on_open(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
		    int namespace_count, const xmlChar **namespaces, int attribute_count,
		    int defaulted, const xmlChar **attributes)
{
	xml_parser *p = context;

	(void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted;
	stop_unless(p, ++p->depth <= p->most_depth &&
			       p->handlers->open(p->handlers->context,
						 &(fg_xml_element){(const char *)name, attributes,
								   attribute_count}));
}

static void on_text(void *context, const xmlChar *text, int length)
{
	xml_parser *p = context;

	stop_unless(p, p->handlers->text(p->handlers->context,
					 (fg_str){(const char *)text, (size_t)length}));
}

static void on_close(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
	xml_parser *p = context;

	(void)name, (void)prefix, (void)uri;
	p->depth--;
	stop_unless(p, p->handlers->close(p->handlers->context));
}

static bool is_going(const xml_parser *p)
{
	return !p->stopped && p->xml->wellFormed;
}

/* libxml2 may halt for lack of memory, and call the document well-formed or blame its syntax. */
static bool lacked_memory(const xml_parser *p)
{
	return p->xml->errNo == XML_ERR_NO_MEMORY ||
	       (!p->stopped && (p->xml->wellFormed ? p->xml->disableSAX : errno == ENOMEM));
}

static void feed(xml_parser *p, fg_str bytes)
{
	for (size_t at = 0; at < bytes.len && is_going(p); at += PIECE)
		xmlParseChunk(p->xml, bytes.data + at,
			      bytes.len - at < PIECE ? (int)(bytes.len - at) : PIECE, 0);
}

static bool declares_other_encoding(fg_str line)
{
	const char *end = memchr(line.data, '>', line.len);

	line.len = end ? (size_t)(end - line.data) : line.len;
	return fg_str_has_at(line, 0, "<?xml") && fg_str_contains(line, FG_STR("encoding")) &&
	       !fg_str_contains(line, FG_STR("UTF-8")) && !fg_str_contains(line, FG_STR("utf-8"));
}

/* Feeds the line with each character that XML forbids replaced by a printable form. */
static void feed_mended(xml_parser *p, fg_str line)
{
	size_t start = 0;

	p->other_encoding |= declares_other_encoding(line);
	for (size_t at = 0; at < line.len;) {
		const unsigned char byte = (unsigned char)line.data[at];

		if (byte >= ' ' ? byte < 0x80 || p->other_encoding : byte == '\t' || byte == '\r') {
			at++;
			continue;
		}
		fg_str rest = fg_str_from(line, at);
		const uint32_t character = fg_utf8_next(&rest);
		const size_t end = line.len - rest.len;

		if (character < ' ' ||
		    (character >= FG_REPLACEMENT_CHARACTER && character <= 0xffff)) {
			fg_buffer_add(&p->mended, fg_str_slice(line, start, at));
			fg_utf8_add_printable(&p->mended, fg_str_slice(line, at, end));
			start = end;
		}
		at = end;
	}
	feed(p, fg_buffer_str(&p->mended));
	feed(p, fg_str_from(line, start));
	p->mended.len = 0;
}

/* Left to itself, libxml2 sets its globals up on first use, in every thread that gets there. */
static void start_libxml(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, xmlInitParser);
}

/* `reading` is NULL if the document must be whole and well-formed. */
static fg_status read_document(fg_input *input, fg_reading *reading,
			       const fg_xml_handlers *handlers, fg_error *error)
{
	xmlSAXHandler callbacks = {.initialized = XML_SAX2_MAGIC,
				   .startElementNs = on_open,
				   .characters = on_text,
				   .endElementNs = on_close};
	xml_parser p = {.handlers = handlers,
			.most_depth = fg_limits_most(&input->limits, FG_LIMIT_NESTING)};
	fg_str line;

	start_libxml();
	errno = 0;
	p.xml = xmlCreatePushParserCtxt(&callbacks, &p, NULL, 0, NULL);
	if (!p.xml)
		return fg_fail_memory(error);
	xmlCtxtUseOptions(p.xml, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
	while (is_going(&p) && fg_input_next_line(input, &line)) {
		(reading ? feed_mended : feed)(&p, line);
		if (!input->unterminated)
			feed(&p, FG_STR("\n"));
	}
	const bool ran_out = is_going(&p);
	fg_status status = p.mended.failed ? fg_fail_memory(error) : fg_input_status(input, error);

	if (ran_out)
		xmlParseChunk(p.xml, NULL, 0, 1);
	if (status == FG_OK && lacked_memory(&p))
		status = fg_fail_memory(error);
	if (status == FG_OK && p.too_deep)
		status = fg_input_locate(
			input, fg_limits_refuse(&input->limits, FG_LIMIT_NESTING, "the XML", error),
			error);
	const bool broken = !p.stopped && !p.xml->wellFormed;

	if (broken && ran_out && reading) {
		fg_reading_cut(reading, "in the middle of its XML");
	} else if (broken && status == FG_OK) {
		const xmlError *fault = xmlCtxtGetLastError(p.xml);
		const char *cause = ran_out		      ? "it ends early"
				    : fault && fault->message ? fault->message
							      : "";

		status = fg_input_fail(input, error, "not well-formed XML: %.*s",
				       (int)strcspn(cause, "\n"), cause);
	}
	while (status == FG_OK && reading && p.depth == 0 && fg_input_next_line(input, &line))
		if (fg_str_trim(line).len > 0)
			fg_reading_skip(reading, line, "text after the end of the XML");
	/* libxml2 makes a document to hold declared entities, and leaves it to its caller. */
	xmlFreeDoc(p.xml->myDoc);
	xmlFreeParserCtxt(p.xml);
	fg_buffer_free(&p.mended);
	return status;
}

fg_status fg_xml_read_part(fg_reading *reading, const fg_xml_handlers *handlers, fg_error *error)
{
	return read_document(reading->input, reading, handlers, error);
}

fg_status fg_xml_read(fg_input *input, const fg_xml_handlers *handlers, fg_error *error)
{
	return read_document(input, NULL, handlers, error);
}
