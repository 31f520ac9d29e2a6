#!/usr/bin/env bats
# Text that was saved from a log, with the time before each line.
load helpers

FORMATS=$ROOT/samples/formats
GITHUB='2026-01-02T03:04:05.1234567Z '
JOURNAL='Jan 02 03:04:05 host app[12]: '
PREFIXES=("$GITHUB" '[2026-01-02T03:04:05.123Z] ' '2026-01-02T03:04:05.123456789+01:00 '
	'03:04:05  ' '03:04:05 ' '[03:04:05] ' '00:00:01.234 ' '2026/01/02 03:04:05 '
	'2026-01-02 03:04:05,123 ' 'Fri, 02 Jan 2026 03:04:05 GMT ' "$JOURNAL" 'Jan  2 03:04:05 host app: '
	'Jan 02 03:04:05 ' '2026-01-02T03:04:05+0000 host app[12]: '
	'Fri 2026-01-02 03:04:05 CET host app[12]: ' '[   12.345678] host app[12]: '
	"${GITHUB}stdout F " "${GITHUB}01O " "[pod/shop/app] $GITHUB" "web-1  | $GITHUB"
	'#12 0.345 ' '[   12.345678] ' '1767323045 ' '1767323045.123456 ' "unit tests\tRun it\t$GITHUB")

# stamp TEXT: puts TEXT before each line.
stamp() {
	awk -v stamp="$1" '{ print stamp $0 }'
}

@test "every log's prefix comes off, and the indentation after it stays" {
	local prefix sample
	printf 'main;draw 1\nmain;parse 2\n' >plain
	for prefix in "${PREFIXES[@]}"; do
		echo "$prefix"
		stamp "$prefix" <plain >log
		run -0 fg-collapse --strict log
		equal "$output" "$(cat plain)"
		sample=$FORMATS/pmcstat/graph.txt
		stamp "$prefix" <"$sample" | fg-collapse -q --from pmcstat | cmp - "$sample.folded"
	done
}

@test "every text format reads the same from a log" {
	local folded prefix count=0
	for folded in "$FORMATS"/*/*.folded; do
		if ! grep -Iqs . "${folded%.folded}"; then continue; fi
		for prefix in "$GITHUB" "$JOURNAL"; do
			echo "$prefix$folded"
			stamp "$prefix" <"${folded%.folded}" | fg-collapse -q | cmp - "$folded"
		done
		count=$((count + 1))
	done
	((count > 25))
}

@test "a long log reads the same compressed, with CRLF and a byte-order mark" {
	need gzip
	seq -f 'main;f%06g 1' 20000 >plain
	{ printf '\357\273\277' && awk '{ printf "2026-01-02T03:04:05.%dZ %s\r\n", NR, $0 }' plain; } >log
	fg-collapse --strict log | cmp - plain
	gzip <log >log.gz
	fg-collapse --strict log.gz | cmp - plain
	head -c "$(($(wc -c <log.gz) - 500))" log.gz >cut.gz
	run -0 fg-collapse cut.gz
	contains "$output" "cut short"
	fg-collapse -q --no-header cut.gz >part
	head -n "$(wc -l <part)" plain | cmp - part
}

@test "the pieces of a long line are joined" {
	printf '%s\n' '01O main;pa' '01O+rse 2' '01O main;draw 1' | stamp "$GITHUB" >gitlab
	printf '%s\n' 'stdout P main;pa' 'stdout F rse 2' 'stdout F main;draw 1' | stamp "$GITHUB" >cri
	run -0 fg-collapse --strict gitlab cri
	equal "$output" $'main;draw 2\nmain;parse 4'
}

@test "the log's own lines do not keep the prefixes on" {
	printf '%s\n' 'kernel: Out of memory.' 'app[12]: main;draw 1' 'app[12]: main;parse 2' |
		stamp '2026-01-02T03:04:05+0000 host ' >journal
	printf '%s\n' '[Pipeline] sh' '03:04:05  + cat stacks' '03:04:05  main;draw 1' '03:04:06  main;parse 2' >jenkins
	run -0 fg-collapse -q journal jenkins
	equal "$output" $'main;draw 2\nmain;parse 4'
}

@test "a log's lines are found far down in folded text" {
	{ seq -f 'main;f%g 1' 1000 && echo "${GITHUB}main;f1 2"; } >mixed
	run -0 fg-collapse --strict mixed
	equal "${lines[0]}" 'main;f1 3'
}

@test "roots that only look like times stay" {
	local name
	for name in 03:04:05 "${GITHUB% }" '2026-01-02 03:04:05' '2026-01-02 03:04:05 UTC' \
		'[03:04:05]' '03:04:05 PM' '03:04:05 - 03:05:05' '2026-01-02 nightly' 'run at 03:04:05 today'; do
		printf '%s;main;draw 1\n%s;main;parse 2\n' "$name" "$name" >timed
		run -0 fg-collapse --strict timed
		equal "$output" "$(cat timed)"
		stamp "$GITHUB" <timed >log
		fg-collapse --strict log | cmp - timed
	done
	run -0 fg-collapse --strict <<<$'03:04:05 1\n03:04:06 2'
	equal "$output" $'03:04:05 1\n03:04:06 2'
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
	local name='2026-01-02T03:04:05.678 before'
	echo 'main 1' >"$name"
	fg-collapse --header --by-file "$name" >named
	run -0 fg-collapse --strict --no-header named
	equal "$output" "$name;main 1"
}

@test "a time may be coloured, end in a colon, or be that of date or TeamCity" {
	local prefix
	for prefix in $'\e[2m2026-01-02T03:04:05.123Z\e[0m' '2026-01-02T03:04:05Z:' '[03:04:05]:' \
		'01/02/2026 03:04:05' 'Fri Jan  2 03:04:05 UTC 2026' $'[03:04:05] :\t [Step 1/2]'; do
		printf '%s main;a 3\n%s main;b 4\n' "$prefix" "$prefix" >log
		equal "$(fg-collapse log 2>&1)" $'main;a 3\nmain;b 4'
	done
}
