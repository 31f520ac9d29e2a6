#!/usr/bin/env bats
# What is known to be missing reaches the next tool, and a count of samples is exact or unknown.
load helpers

# samples COUNT [PERIOD [LEAF]]: as `perf script` prints them.
samples() {
	awk -v count="$1" -v period="${2:-1000000}" -v leaf="${3:-work}" 'BEGIN {
		for (i = 0; i < count; i++)
			printf "app 7 %.3f: %s cpu-clock:\n\t1 %s (/bin/app)\n\t2 main (/bin/app)\n\n", 1 + i / 1000, period, leaf
	}'
}

cut_after() {
	samples "$1"
	printf 'app 7 9.000: 1000000 cpu-clock:\n\t1 wo'
}

# recording CLOSING_FIELDS: fg-record's stream around the samples on standard input.
recording() {
	echo '# fg: recording=1 event=wall-clock frequency=1000 unit=nanoseconds'
	sed 's/cpu-clock/wall-clock/'
	echo "# fg: end=recording $1 unit=nanoseconds"
}

# wall_clock RUNNING: so many samples, and two waits that outweigh them.
wall_clock() {
	{ samples "$1" && samples 2 25000000017 '[blocked]'; } | recording "samples=$(($1 + 2))"
}

# comment [ARGUMENT...]: the first line that fg-collapse writes.
comment() {
	fg-collapse -q "$@" | sed -n 1p
}

# gate BEFORE AFTER [OPTION...]: with each file as three runs.
gate() {
	fg-diff --require-verdict --fail-on-regression --before "$1" "$1" "$1" --after "$2" "$2" "$2" "${@:3}"
}

json() {
	python3 -c 'import json, sys; r = json.load(sys.stdin); print(*eval(sys.argv[1] + ","))' "$1"
}

# reaches FILE FIELD: through every format that fg reads back, a filter, a sum and a comparison.
reaches() {
	fg-collapse -q "$1" -o out.folded
	fg-collapse -q "$1" -o out.pb.gz
	fg-collapse -q "$1" -o out.json
	fg-render -q "$1" -o out.svg
	fg-render -q --base main "$1" -o out.html
	for out in out.*; do
		contains "$(comment "$out")" " $2 "
	done
	contains "$(comment --focus work "$1")" " $2 "
	fg-collapse -q --no-header "$1" | grep -v truncated >bare
	contains "$(comment bare out.folded)" " $2 "
	contains "$(cat bare out.folded | comment)" " $2 "
	contains "$(fg-diff -q bare out.folded | comment)" ",${2#*=} "
}

@test "clean perf script text gets no comment" {
	equal "$(samples 3 | fg-collapse)" 'app;main;work 3000000'
}

@test "a cut, a loss or an unreadable line reaches every output" {
	cut_after 5 >in
	reaches in cut=yes
	{ samples 5 && echo 'app 7 1.5: PERF_RECORD_LOST lost 9' && samples 4 1000000 rest; } >in
	reaches in lost=9
	{ samples 5 && echo 'what is this' && samples 4; } >in
	reaches in skipped=1
	printf 'main;work 3\nmain;rest 1\nmain;dra\n' >in
	reaches in skipped=1
	printf 'Lost 12 events\n@[\n    work+1\n    main+2\n]: 3\n@[\n    rest+1\n    main+2\n]: 1\n' >in
	reaches in lost=12
	{ samples 5 && samples 2 1000000 rest; } | recording 'samples=7 unsampled=4000' >in
	reaches in unsampled=4000
	samples 5 | recording 'samples=8 lost=1' >in
	reaches in lost=4
}

@test "perf script text that ends between two lines of a stack is cut" {
	samples 5 >whole
	head -n 18 whole >in
	equal "$(fg-collapse -q in | sed 1d)" $'app;[truncated];work 1000000\napp;main;work 4000000'
	contains "$(comment in)" cut=yes
	contains "$(head -n 17 whole | comment)" cut=yes
}

@test "perf script text that only lacks its last blank line is whole" {
	equal "$(samples 5 | head -n 19 | fg-collapse 2>&1)" 'app;main;work 5000000'
	{ samples 2 | grep -v main && samples 5 | head -n 18; } >in
	lacks "$(fg-collapse in 2>&1)" cut
	{ samples 5 && samples 1 1000000 start | head -n 2; } >in
	lacks "$(fg-collapse in 2>&1)" cut
}

@test "a full trace buffer, or costs that fall short of their total, is a cut" {
	echo '{"traceEvents":[{"ph":"X","name":"f","ts":0,"dur":5,"pid":1,"tid":1},
		{"ph":"M","name":"trace_buffer_overflowed","pid":1,"tid":1,"ts":0,"args":{"overflowed_at_ts":5}}]}' >trace
	contains "$(comment trace)" cut=yes
	printf '# callgrind format\nevents: Ir\nfn=main\n1 40\n\ntotals: 100\n' >calls
	contains "$(comment calls)" cut=yes
}

# bats test_tags=slow
@test "pprof shows what is missing, and keeps it when it rewrites the file" {
	need go
	cut_after 5 | fg-collapse -q -o cut.pb.gz
	contains "$(go tool pprof -top cut.pb.gz)" cut=yes
	go tool pprof -proto -output again.pb.gz cut.pb.gz
	contains "$(comment again.pb.gz)" cut=yes
}

@test "JSON gives what is missing, also below the threshold of a warning" {
	samples 900 | recording 'samples=900 lost=1 unsampled=2' >in
	equal "$(fg-render -q --format json in | json 'r["missing"], r["warnings"]')" \
		"[{'cut': False, 'lost': 1, 'skipped': 0, 'unsampled': 2}] []"
	samples 5 >whole
	cut_after 5 >half
	equal "$(fg-diff -q --format json whole half | json 'r["before"]["cut"], r["after"]["cut"]')" 'False True'
}

@test "half of a run twice as slow gets no verdict, in any form" {
	{ samples 3 1000000 rest && samples 400; } >whole
	{ samples 3 1000000 rest && cut_after 400; } >half
	for out in out.{folded,pb.gz,json}; do
		fg-collapse -q whole -o "whole-$out"
		fg-collapse -q half -o "half-$out"
		run -0 gate "whole-$out" "whole-$out"
		run -3 gate "whole-$out" "half-$out"
		contains "$output" 'part of a recording is missing'
	done
	run -3 gate whole half --focus work --budget 'work=1s' -o junit.xml
	contains "$(<junit.xml)" 'tests="3" failures="0" errors="0" skipped="3"'
}

@test "a cut side makes the other neither slower nor faster, but may itself be slower" {
	samples 900 >whole
	cut_after 300 >third
	cut_after 2700 >triple
	run -3 gate third whole
	run -3 --separate-stderr gate whole third --format json
	equal "$(json 'r["improvements"], r["program"]["status"] == "faster"' <<<"$output")" '[] False'
	run -1 gate whole triple
}

@test "a loss is judged in each run, against the whole of that run" {
	{ samples 300 && samples 3000 1000000 rest; } >in
	recording 'samples=3300' <in >whole
	recording 'samples=3300 lost=100' <in >few
	recording 'samples=3300 lost=300' <in >many
	run -0 gate whole few --focus work
	run -3 fg-diff --require-verdict --before whole whole whole --after whole whole many
	fg-collapse -q --focus work whole -o whole.folded
	fg-collapse -q --focus work few -o few.folded
	run -0 gate whole.folded few.folded
	contains "$(fg-render --top 1 few.folded)" '100 samples, 2.9%'
}

@test "where samples are not counted, any loss or unreadable line leaves no verdict" {
	printf 'main;a 900\nmain;b 1\n' >whole
	printf 'main;a 900\nmain;b 1\nmain;slo' >torn
	run -0 gate whole whole
	run -3 gate whole torn
	printf '# fg: lost=3 unit=bytes\nmain;a 907\nmain;b 55\n' >lossy
	run -3 gate lossy lossy
}

@test "a prompt or a message among the stacks leaves the verdict alone" {
	{ seq -f 'main;f%g 1' 8 && echo 'main;g 892'; } >whole
	sed '4a Failed to open /tmp/perf-7.map, continuing' whole >pasted
	printf '##[endgroup]\nme@box:~$ ' >>pasted
	run -0 gate whole pasted
	fg-collapse -q pasted -o pasted.folded
	run -0 gate whole pasted.folded
	contains "$({ echo '# fg: samples=900 unit=bytes' && cat pasted; } | comment)" samples=900
	{ cat whole && printf 'pool work'; } >torn
	run -3 gate whole torn
}

@test "a budget does not pass on an after side with a gap" {
	samples 400 >whole
	cut_after 200 >half
	run -3 fg-diff --budget work=300ms whole half -o out.svg
	contains "$output" 'Budget in doubt'
	run -1 fg-diff --budget work=100ms whole half
	run -0 fg-diff --budget work=500ms half whole
}

@test "time that could not be sampled may all be in the part that a filter keeps" {
	{ samples 300 && samples 9000 1000000 rest; } >in
	recording 'samples=9300' <in >before
	recording 'samples=9300 unsampled=300000000' <in >after
	run -3 gate before after --focus work
}

@test "after a filter, the samples of a wall-clock recording are counted" {
	wall_clock 521 >in
	for filter in --focus=work --ignore=blocked --root=work; do
		contains "$(comment "$filter" in)" ' samples=521 '
	done
	contains "$(comment --focus blocked in)" ' samples=2 '
	contains "$(comment --time 100ms,400ms --focus work in)" ' samples=300 '
	contains "$(comment --focus work in in)" ' samples=1042 '
	contains "$(fg-render --top 1 --base work in)" '521 samples'
	sed '/blocked/,/^$/s/main/idle/' in | fg-render -q --root 'main|idle' --split parts
	contains "$(comment parts/main.pb.gz)" ' samples=521 '
	equal "$(gate in in -q --focus work --format json | json 'r["after"]["samples"], r["verdict"]')" \
		'1563 no-regression'
}

@test "folded text keeps the count through a filter only if its samples weigh alike" {
	{ samples 7 && samples 3 1000000 rest; } | fg-collapse --header >even
	contains "$(comment --focus work even)" ' samples=7 '
	wall_clock 521 | fg-collapse >uneven
	lacks "$(comment --focus work uneven)" samples=
	equal "$(fg-render -q --top 1 --focus work uneven | sed -n 1p)" 'Total 521 ms · wall-clock'
	equal "$(fg-diff -q --focus work --format json uneven uneven | json 'r["after"]["samples"]')" None
}

@test "without the count, noise is judged by the period of the whole recording" {
	folded() { printf '# fg: event=cycles samples=%s unit=cycles\nmain;rest 9000001\nmain;work %s\n' "$@"; }
	folded 10000 1000003 >before
	folded 13000 4000003 >after
	run -1 fg-diff --fail-on-regression --focus work before after
	folded 9020 20003 >few
	run -3 gate few few --focus work
	contains "$output" 'too few samples'
	for count in 520 521 523 800 802 805; do wall_clock "$count" | fg-collapse >"wall-$count"; done
	run -1 fg-diff --fail-on-regression --focus work --before wall-5* --after wall-8*
}

@test "a count that the file only states is dropped once lines of it are unreadable" {
	lacks "$(printf '# fg: samples=9 unit=bytes\na 5\nb' | comment)" samples=
}

@test "a comparison comes back from speedscope's format as two columns" {
	printf '# fg: event=cycles samples=3,4 cut=no,yes unit=cycles\na;b 1.5 0\na;c 2 7\n' >pair
	fg-collapse pair -o pair.json
	fg-collapse pair.json | cmp - pair
	printf 'a;b 1 0\na;c 2 7\n' >bare
	fg-collapse --format speedscope bare | fg-collapse | cmp - bare
	run -2 fg-collapse --time 0,1 <(samples 3 | fg-collapse --format speedscope)
}

@test "counts without a unit are not added to nanoseconds" {
	samples 3 >timed
	printf 'main;a 1\nmain;b 7\n' >counted
	run -2 fg-collapse timed counted
	run -2 fg-collapse counted timed
	contains "$output" 'counts of samples'
	run -0 fg-collapse timed <(fg-collapse timed)
}
