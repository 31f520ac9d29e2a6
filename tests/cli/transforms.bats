#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; names hold ` and $.
load helpers

SHOP=$ROOT/samples/formats/perf-script/shop.txt

# Writes the lines of $1, which | divides.
lines_of() {
	tr '|' '\n' <<<"$1"
}

# One sample of perf script text: THREAD TIME EVENT FUNCTION.
sample() {
	printf '%s 41/42 %s: 1000 %s:\n\t1a %s (/lib/libz.so)\n\t2b main (/opt/prog)\n\n' "$@"
}

@test "a filter says what it left out, and the count of samples follows" {
	run -0 --separate-stderr fg-collapse --header --focus flush_log "$SHOP"
	equal "$(without_dso <<<"${lines[0]}")" "# fg: event=cpu-clock samples=3 unit=nanoseconds"
	contains "$stderr" "--focus left out 90 ms (75.0%)"
}

@test "filters match modules and kind suffixes too" {
	sample app 1.000000 cpu-clock inflate >in
	equal "$(fg-collapse --hide '^libz' in)" "app;main 1000"
	equal "$(lines_of 'a;b_[k] 1' | fg-collapse --hide '_\[k\]$')" "a 1"
}

@test "a pattern that matches nothing is noted, and leaving nothing is an error" {
	run -0 --separate-stderr fg-collapse --hide absent "$SHOP.folded"
	contains "$stderr" "--hide: no name matches absent"
	for flag in --focus=absent --root=absent --ignore=. --hide=.; do
		run -2 fg-collapse "$flag" "$SHOP.folded"
		contains "$output" "${flag%=*} leaves nothing"
	done
}

@test "a pattern that misses a name only for its source line is told so" {
	echo 'main:a.c:3;parse:a.c:88 1' >in
	for flag in --focus --root --hide --ignore; do
		run fg-collapse "$flag" '^parse$' in
		contains "$output" "include a source line or offset, as in 'parse:a.c:88'"
		run fg-collapse "$flag" '^absent$' in
		lacks "$output" 'source line'
	done
}

@test "bad patterns and ranges are refused before any input is read" {
	for flag in '--focus=(' --hide= --rename=plain '--rename=a=$1' --time=3 --time=2s,1s '--time=1x,'; do
		run -2 fg-collapse "$flag" nofile
		contains "$output" "${flag%%=*}"
		lacks "$output" nofile
	done
}

@test "--time counts from the first sample and needs times" {
	for i in 0 1 2 3; do sample app "50.${i}00000" cpu-clock "f$i"; done >in
	equal "$(fg-collapse -q --time 100ms,0.3 in)" $'app;main;f1 1000\napp;main;f2 1000'
	equal "$(fg-collapse -q --time 0.3s, in)" "app;main;f3 1000"
	equal "$(fg-diff -q --time ,1ms in in --no-header)" "app;main;f0 1000 1000"
	run -0 fg-render -q --flamechart --time 100ms, --ignore f2 --no-data < <(sed 's/ 1000 / 100000000 /' in)
	contains "$output" '>f3'
	lacks "$output" '>f2'
	run -2 fg-collapse --time 1m, in
	contains "$output" "the samples end after 300 ms"
	run -2 fg-collapse --time 1, "$SHOP.folded"
	contains "$output" "does not say when"
}

@test "--merge-threads goes by kinds, and in folded text by names and entry points" {
	{ sample app 1.000000 cpu-clock f && sample other 1.100000 cpu-clock f; } >in
	equal "$(fg-collapse --tid --merge-threads in)" "main;f 2000"
	lines_of 'app-41/42;f 1|pool-1-thread-7;f 2|process 7:"x";thread (0x7F);f 4|app;_start;f 8|main;f 16|sha256;f 32|w-1 64' >in
	equal "$(fg-collapse -q --merge-threads in)" "$(lines_of '[unknown] 64|_start;f 8|f 7|main;f 16|sha256;f 32')"
}

@test "--modules names the modules, or says that there are none" {
	equal "$(sample app 1.000000 cpu-clock f | fg-collapse --modules)" 'app;prog`main;libz.so`f 1000'
	run -0 --separate-stderr fg-collapse --modules "$SHOP.folded"
	contains "$stderr" "does not say which module"
}

@test "--demangle reads C++ and Rust in the forms that tools print" {
	lines_of '__ZN1a1bEi;lib.so`_ZN1a1cEv+0x1f;_ZN4core3fmt5write17h0123456789abcdefE_[k];_RNvCs1234_3app3run;_$LT$a..B$GT$::f::h0123456789abcdef;_Zebra;_RAND+1 1' >in
	equal "$(fg-collapse --demangle in)" 'a::b;lib.so`a::c;core::fmt::write_[k];app::run;<a::B>::f;_Zebra;_RAND+1 1'
}

@test "two counts a stack go through the transforms" {
	equal "$(lines_of 'a;f;f 1 2|a;g 3 4|b;f 0 5' | fg-collapse -q --root f --fold-recursion)" "f 1 7"
}

@test "files of which nothing is left neither fail a sum nor get a note each" {
	for i in 1 2 3 4; do lines_of "# fg: samples=$i unit=samples|main;f$i $i" >"$i"; done
	run -0 --separate-stderr fg-collapse --focus 'f[23]' 1 2 3 4
	equal "$output" "$(lines_of '# fg: samples=5 unit=samples|main;f2 2|main;f3 3')"
	equal "$stderr" "$(lines_of 'fg-collapse: --focus left out 5 samples (50.0%)|fg-collapse: nothing is left of 2 of the 4 inputs')"
}

@test "fg-diff judges a function that only one side has" {
	for i in 1 2 3; do
		lines_of "main;old 90$i|main 1" >"a$i"
		lines_of "main;old 90$i|main;fresh 50$i|main 1" >"b$i"
	done
	equal "$(fg-diff -q --focus fresh --no-header a1 b1)" "main;fresh 0 501"
	run -1 fg-diff --focus fresh --fail-on-regression --before a? --after b?
	contains "$output" fresh
	lacks "$output" nan
	run -2 fg-diff --focus fresh -n a1 b1
	contains "$output" "nothing of the before side"
	run -2 fg-diff --focus absent a1 b1
	contains "$output" "--focus leaves nothing"
}

@test "--by-file uses paths where base names collide" {
	mkdir x y
	echo 'f 1' | tee x/cpu y/cpu 'x/a;b' >/dev/null
	equal "$(fg-collapse --by-file x/* y/cpu)" "$(lines_of 'a:b;f 1|x/cpu;f 1|y/cpu;f 1')"
}

@test "different units of time are not added" {
	lines_of '# fg: unit=nanoseconds|f 1' >a
	lines_of '# fg: unit=microseconds|f 1' >b
	run -2 fg-collapse a b
	contains "$output" "the units differ: nanoseconds and microseconds"
}

@test "GNU parallel reduces files to the same bytes in any grouping" {
	parallel --version 2>/dev/null | finds GNU || skip "GNU parallel is not installed"
	cp "$SHOP" 1.in
	sample app 1.000000 cpu-clock:u f >2.in
	for i in 3 4 5; do
		lines_of "# fg: samples=$i lost=1 unit=nanoseconds|app;main;f 0.$i|app;g$i 7" >"$i.in"
	done
	fg-collapse --header ./*.in >whole
	contains "$(head -1 whole)" "samples=25 lost=3"
	for size in 1 2 3; do
		printf '%s\n' ./*.in | sort -r |
			HOME=$PWD parallel --will-cite -n "$size" fg-collapse --header | fg-collapse | cmp - whole
	done
}

@test "perf script's events are its metrics, and --lines is --srcline" {
	{ sample app 1.000000 cycles:u f && sample app 1.100000 page-faults g; } >in
	equal "$(fg-collapse --metric page-faults in 2>&1)" "app;main;g 1000"
	equal "$(fg-collapse --metric cycles in 2>&1)" "app;main;f 1000"
	printf 'app 1 1.000000: 1 cycles:\n\t1a f (/opt/app)\n  f.c:7\n\n' >in
	equal "$(fg-collapse --lines in 2>&1)" "app;f:f.c:7 1"
	printf 'app 1 2.000000: 1 cycles:\n\t1a g' >>in
	run -2 fg-collapse --strict in
	contains "$output" "middle of a line"
}

@test "a file without samples has no say in what the transforms make of a sum" {
	echo '{"nodes":[{"id":1,"callFrame":{"functionName":"(root)"}}],"samples":[]}' >empty
	run -2 fg-collapse --focus nowhere empty "$SHOP"
	contains "$output" "--focus leaves nothing"
	run -0 --separate-stderr fg-collapse --no-header --time 0, empty "$SHOP"
	equal "$output" "$(cat "$SHOP.folded")"
	equal "$stderr" "fg-collapse: empty: has no samples"
}
