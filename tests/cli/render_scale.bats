#!/usr/bin/env bats
# Inputs large enough to show recursion, or to fill the folded reader's cache of names.
load helpers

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
	fg-render -q --format csv --top 1 deep | grep -q f100000
}

@test "names that share a slot of the cache stay apart, with one count or two" {
	for counts in 1 '1 2'; do
		for suffix in '' '_[k]'; do
			seq -f "same_start_%g_and_a_long_middle_that_is_the_same_to_the_end$suffix" 1000 1999
		done | sed "s/.*/&;&;leaf $counts/" | LC_ALL=C sort >in
		fg-collapse -q in | LC_ALL=C sort | cmp - in
	done
}
