#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers

FORMATS=$ROOT/samples/formats
GITHUB='2026-01-02T03:04:05.1234567Z '

# stamp TEXT: puts TEXT before each line.
stamp() {
	awk -v stamp="$1" '{ print stamp $0 }'
}

# Runs the command that the last message gave.
take_advice() {
	local advice=${stderr#*\`}
	bash -c "${advice%%\`*}"
}

@test "folded text from a log gets a warning, and the way out works" {
	local prefix
	printf 'main;draw 1\nmain;parse 2\n' >plain
	for prefix in "$GITHUB" '[2026-01-02T03:04:05.123Z] ' '2026-01-02T03:04:05.123456789+01:00 ' \
		'03:04:05  ' '[03:04:05] ' '2026/01/02 03:04:05 ' 'Fri, 02 Jan 2026 03:04:05 GMT ' \
		'Jan  2 03:04:05 host app[12]: ' "${GITHUB}stdout F " "${GITHUB}01O " \
		"[pod/shop/app] $GITHUB" "web-1  | $GITHUB" "unit tests\tRun it\t$GITHUB"; do
		stamp "$prefix" <plain >log
		run -0 --separate-stderr fg-collapse log
		equal "$output" "$(cat log)"
		contains "$stderr" "log: warning: lines start with a log's timestamps"
		take_advice <log | cmp - plain
		run -2 fg-collapse --strict log
		contains "$output" "or give --from folded if they belong there (--strict)"
		run -0 fg-collapse --strict --from folded log
		contains "$output" "warning: lines start"
	done
}

@test "a log's lines are found far down in folded text" {
	{ seq -f 'main;f%g 1' 1000 && echo "${GITHUB}main;parse 2"; } >mixed
	run -2 fg-collapse --strict mixed
	contains "$output" "a log's timestamps, such as \"${GITHUB% }\""
}

@test "roots that only look like times are read without a word" {
	local name
	for name in 03:04:05 "${GITHUB% }" '2026-01-02 03:04:05' '2026-01-02 03:04:05 UTC' \
		'[03:04:05]' '03:04:05 PM' '03:04:05 - 03:05:05' '2026-01-02 nightly' 'run at 03:04:05 today'; do
		printf '%s;main;draw 1\n%s;main;parse 2\n' "$name" "$name" >timed
		run -0 fg-collapse --strict timed
		equal "$output" "$(cat timed)"
	done
	printf '03:04:05 1\n03:04:06 2\n' | fg-collapse --strict
	printf '# fg: unit=samples\n03:04:05 worker;main 1\n' | fg-collapse --strict
}

@test "no other text format passes with timestamps, and the message names them" {
	local folded count=0
	for folded in "$FORMATS"/*/*.folded; do
		if ! grep -Iqs . "${folded%.folded}"; then continue; fi
		stamp "$GITHUB" <"${folded%.folded}" >log
		run -2 fg-collapse --strict log
		contains "$output" "lines start with a log's timestamps"
		count=$((count + 1))
	done
	((count > 25))
}

@test "a named format is refused for its timestamps, and the way out keeps its indentation" {
	stamp "$GITHUB" <"$FORMATS/pmcstat/graph.txt" >log
	run -2 --separate-stderr fg-collapse --from pmcstat log
	take_advice <log | cmp - "$FORMATS/pmcstat/graph.txt"
}

@test "perf script text without stacks does not take a timestamp into its command unnoticed" {
	run -0 --separate-stderr fg-collapse <<<"${GITHUB}app 12 1.000: 1 cycles: ffff main+0x1 (/app)"
	contains "$stderr" "warning: lines start with a log's timestamps"
}

@test "the time of day that perf script prints is no log's" {
	local start
	for start in '  app 12 [001] ' '[001] ' ''; do
		run -0 fg-collapse --strict --no-header \
			<<<"${start}2026-01-02 03:04:05.123456    15.358818: 7 cycles: ffff main (/app)"
		equal "${output#app;}" 'main 7'
	done
}

@test "a time in the title of a one-line document is no log's" {
	local title
	echo 'main 1' | fg-collapse --format speedscope | tr -d '\n' >plain.json
	for title in '[prod] 2026-01-02 03:04:05 shop' 'prod | 03:04:05 shop'; do
		sed "s/^{/{\"title\":\"$title\",/" plain.json >titled.json
		run -0 fg-collapse --strict titled.json
		equal "$output" 'main 1'
	done
}

@test "a file's name that starts with a time is read back under fg's comment" {
	local name='2026-01-02 03:04:05.678 before'
	echo 'main 1' >"$name"
	fg-collapse --header --by-file "$name" >named
	run -0 fg-collapse --strict --no-header named
	equal "$output" "$name;main 1"
}
