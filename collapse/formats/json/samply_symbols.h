/* The names that `samply record --unstable-presymbolicate` saves beside a profile. */
#ifndef FG_COLLAPSE_FORMATS_JSON_SAMPLY_SYMBOLS_H
#define FG_COLLAPSE_FORMATS_JSON_SAMPLY_SYMBOLS_H

#include "collapse/formats/json/firefox_parse.h"

/* Start from {0}. */
typedef struct fg_samply_symbols {
	fg_strings texts;
	fg_firefox_cells strings; /* The file's string table, as numbers in `texts`. */
	fg_firefox_cells names;	  /* Of the symbols of all libraries, as numbers in `strings`. */
	struct fg_samply_address *addresses;
	size_t address_count, address_capacity;
	fg_buffer key;
} fg_samply_symbols;

/* Reads the file beside the one being read. There need not be any, but a broken one is an error. */
fg_status fg_samply_symbols_read(fg_samply_symbols *symbols, const fg_reading *reading,
				 fg_error *error);

/* The function at `address` in a library, or empty. `key.failed` tells if memory ran out. */
fg_str fg_samply_symbols_find(fg_samply_symbols *symbols, fg_str debug_name, fg_str debug_id,
			      uint32_t address);

void fg_samply_symbols_free(fg_samply_symbols *symbols);

#endif
