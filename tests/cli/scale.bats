#!/usr/bin/env bats
load helpers

# The escaped bytes are part of xxHash's published constants. At that place in a text they cancel
# the next eight, so without a key of its own the hash cannot tell these callers apart.
@test "call chains that were built to collide keep their own samples" {
	local name
	for name in aaaaaaaa bbbbbbbb aaaaaaaa bbbbbbbb cccccccc; do
		printf 'app 7 1.000000: 1 cpu-clock:\n\t30 leaf (/app)\n'
		printf '\t10 twelve_bytes\xcb\x79\xe6\x4e\xcc\xc0\xe5\x78%s (/app)\n' "$name"
		printf '\t20 a_caller_with_a_rather_long_name (/app)\n\n'
	done >script.txt
	equal "$(fg-collapse script.txt | LC_ALL=C grep -ao '[abc]\{8\};.*')" \
		$'aaaaaaaa;leaf 2\nbbbbbbbb;leaf 2\ncccccccc;leaf 1'
}

@test "of 20,000 nested callers, only the slower function at the end is blamed" {
	local stack
	stack=app$(seq -f ';f%g' 20000 | tr -d '\n')
	printf '%s 10000\napp;steady 90001\n' "$stack" >before.folded
	printf '%s 50000\napp;steady 90001\n' "$stack" >after.folded
	fg-diff --period 1 --format json --before before.folded{,,,,} \
		--after after.folded{,,,,} >result.json
	equal "$(sed -n '/^"regressions"/,/^"improvements"/p' result.json | grep -o '"name":"[^"]*"')" \
		'"name":"f20000"'
}
