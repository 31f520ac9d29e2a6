#!/usr/bin/env bats
# The direction of includes and the homes of outside libraries, as docs/architecture.md gives them.
load helpers

# includes ROOT: a line "FILE HEADER" for each include in the product's folders.
includes() {
	(cd "$1" && grep -r --include='*.[ch]' '^#include' lib include record collapse render diff) |
		sed 's/:#include *["<]/ /; s/[">].*//'
}

# The layers are lib < record, and lib < collapse < render < diff.
wrong_way() {
	awk '{ split($1, from, "/"); split($2, to, "/") }
		to[1] !~ /^(lib|record|collapse|render|diff|api|tests)$/ || to[1] == from[1] { next }
		to[1] == "lib" && from[1] != "include" { next }
		from[1] == "render" && to[1] == "collapse" { next }
		from[1] == "diff" && to[1] ~ /^(collapse|render)$/ { next }
		{ print }'
}

# perf.data has zstd streams of its own, which run on from one record to the next.
away_from_home() {
	awk 'function home(header, place) { if ($2 ~ header && $1 !~ place) print }
		{
			home("^libxml/", "^collapse/decode/xml")
			home("^(cairo|pango|fontconfig)", "^render/(png|font)")
			home("^pcre2", "^lib/base/pattern")
			home("^xxhash", "^lib/base/hash")
			home("^(libiberty/|demangle)", "^lib/profile/demangle")
			home("^uthash", "^lib/native/table")
			home("^(elfutils/|gelf|libelf|dwarf)", "^lib/native/")
			home("^(zlib|libdeflate)", "^lib/")
			home("^zstd", "^(lib/io/|collapse/formats/perf_data/records)")
		}'
}

@test "includes point down the layers" {
	includes "$ROOT" >all
	equal "$(wrong_way <all)" ''
	grep -qx 'render/main.c collapse/load.h' all
}

@test "each outside library is included only in its home" {
	includes "$ROOT" >all
	equal "$(away_from_home <all)" ''
	grep -q ' libxml/' all
}

@test "an include that breaks these rules is found" {
	mkdir lib include record collapse render diff
	echo '#include "render/tree/tree.h"' | tee lib/a.c collapse/main.c diff/b.h >render/c.c
	echo '#include <libxml/parser.h>' >render/d.c
	equal "$(includes . | wrong_way)" $'lib/a.c render/tree/tree.h\ncollapse/main.c render/tree/tree.h'
	equal "$(includes . | away_from_home)" 'render/d.c libxml/parser.h'
}
