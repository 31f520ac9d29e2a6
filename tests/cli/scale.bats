#!/usr/bin/env bats
# Inputs that would show recursion, quadratic time or a collision in a hash table.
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

# bats test_tags=slow
@test "a stack 100,000 deep goes through every back end" {
	echo "$(seq -s ';' -f 'f%g' 100000) 3" >deep
	for flag in --inverted --reverse --flamechart; do
		fg-render -q "$flag" --max-depth 50 deep -o out.svg
		fg-collapse -q out.svg | cmp - deep
	done
	fg-render -q deep -o out.html
	fg-collapse -q out.html | cmp - deep
	fg-render -q --max-depth 50 deep -o out.png
	[ "$(head -c 4 out.png | tail -c 3)" = PNG ]
	fg-render -q --format csv --top 1 deep | finds f100000
}

@test "names that share a slot of the folded reader's cache stay apart, with one count or two" {
	for counts in 1 '1 2'; do
		for suffix in '' '_[k]'; do
			seq -f "same_start_%g_and_a_long_middle_that_is_the_same_to_the_end$suffix" 1000 1999
		done | sed "s/.*/&;&;leaf $counts/" | LC_ALL=C sort >in
		fg-collapse -q in | LC_ALL=C sort | cmp - in
	done
}
