/* Profiles to bytes and back. Any failure fails the test, and the caller frees what is returned.
 * If FG_PROPERTY_KEEP names a file, the last bytes that were read are left there. */
#ifndef FG_TESTS_PROPERTY_FILES_H
#define FG_TESTS_PROPERTY_FILES_H

#include "collapse/read_options.h"
#include "render/render.h"

fg_profile *read_bytes(fg_str bytes, const fg_read_options *options);

/* The same through a socket that hands the bytes over in random pieces. */
fg_profile *read_in_pieces(fg_str bytes, const fg_read_options *options, uint64_t seed);

fg_buffer write_folded(const fg_profile *profile); /* With its `# fg:` comment. */
fg_buffer write_pprof(const fg_profile *profile);
fg_buffer write_speedscope(const fg_profile *profile);
fg_buffer write_rendered(const fg_profile *profile, const fg_render_options *options,
			 fg_format format);

/* Both free what they are given. The second compares folded text, with the measures. */
void assert_same_bytes(fg_buffer got, fg_buffer expected);
void assert_same_profile(fg_profile *got, fg_profile *expected);

#endif
