#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets $stderr, and $1 is a pattern's group.
load helpers

FORMATS=$ROOT/samples/formats

# ASan reserves terabytes of address space.
has_asan() {
	grep -q __asan_init "$FG_BIN/fg-collapse"
}

# within MEGABYTES COMMAND...: the timeout only turns a hang into a failure.
within() (
	has_asan || ulimit -v $(($1 * 1024))
	exec timeout 120 "${@:2}"
)

# refused MESSAGE COMMAND...
refused() {
	run -2 --separate-stderr within 1000 "${@:2}"
	contains "$stderr" "$1"
	equal "$output" ""
}

# repeat COUNT TEXT
repeat() {
	yes "$2" | head -n "$1" | tr -d '\n'
}

# copies DOUBLINGS FILE: compressed members may follow one another.
copies() {
	local i
	for ((i = 0; i < $1; i++)); do
		cat "$2" "$2" >twice && mv twice "$2"
	done
}

@test "all three tools refuse a stack past the depth, and say where and what to do" {
	printf 'a;b 1\na;b;c;d 1\na 1\n' >in.folded
	local message='in.folded: line 2: a stack passes the limit of 3 frames; if you trust the file, raise it, as in --limit depth=6 or --limit none'
	refused "$message" fg-collapse --limit depth=3 in.folded
	refused "$message" fg-render --limit depth=3 in.folded
	refused "$message" fg-diff --limit depth=3 in.folded in.folded
	fg-collapse --limit depth=4 in.folded
	fg-collapse --limit depth=3 --limit none in.folded
}

@test "the default depth lets 100,000 frames pass, refuses 1.1 million, and can be raised" {
	{ repeat 100000 'f;' && echo 'g 1'; } >deep
	within 1000 fg-collapse deep | cmp - deep
	{ repeat 1100000 'f;' && echo 'g 1'; } >deeper
	refused 'deeper: line 1: a stack passes the limit of 1M frames' fg-collapse deeper
	within 1000 fg-collapse --limit depth=2M deeper | cmp - deeper
}

@test "every format is held to the limit on nodes" {
	local folded count=0
	for folded in "$FORMATS"/*/*.folded; do
		[[ -f ${folded%.folded} ]] && (($(grep -vc '^#' "$folded") > 1)) || continue
		refused 'the call tree passes the limit of 1 nodes' \
			fg-collapse --limit nodes=1 "${folded%.folded}"
		count=$((count + 1))
	done
	((count > 20))
}

@test "the bytes of names are limited, and each name counts once" {
	printf 'main;parse 1\nparse;main 1\nmain;draw 1\n' >in.folded
	refused 'line 3: the call tree passes the limit of 12 bytes of names' \
		fg-collapse --limit names=12 in.folded
	fg-collapse --limit names=13 in.folded
	local folded
	for folded in "$FORMATS"/*/*.folded; do
		[[ -f ${folded%.folded} ]] || continue
		refused 'the limit of 2 bytes of names' fg-collapse --limit names=2 "${folded%.folded}"
	done
}

@test "a sum is held to the limits on nodes and names" {
	echo 'a;b 1' >one
	echo 'c;d 1' >other
	fg-collapse --limit nodes=2,names=2 one one
	refused 'other: the sum with the files before it passes the limit of 3 nodes' \
		fg-collapse --limit nodes=3 one other
	refused 'passes the limit of 3 bytes of names' fg-collapse --limit names=3 one other
}

@test "a picture is held to the limits" {
	echo 'a;b;c 1' | fg-render -o in.svg
	refused 'limit of 2 frames' fg-collapse --limit depth=2 in.svg
	refused 'limit of 2 nodes' fg-collapse --limit nodes=2 in.svg
	equal "$(fg-collapse --limit depth=3,nodes=3 in.svg)" 'a;b;c 1'
}

@test "threads refuse the same line as one thread does" {
	awk 'BEGIN { for (i = 0; i < 150000; i++) {
		printf "app 1 %d.000001: 1 cycles:\n\t1 leaf (/bin/app)\n\t2 main (/bin/app)\n", i
		if (i == 120000) printf "\t3 %0200d (/bin/app)\n", 7
		print "" } }' >perf.txt
	local limit
	for limit in line=100 depth=3; do
		refused 'perf.txt: line 48000' fg-collapse -j1 --limit "$limit" perf.txt
		refused "$stderr" fg-collapse -j2 --limit "$limit" perf.txt
	done
	gzip -1 perf.txt
	refused 'line 480004: the line passes' fg-collapse -j2 --limit line=100 perf.txt.gz
}

@test "work whose thread cannot start is done without it" {
	if has_asan; then skip 'ASan cannot run under ulimit -v'; fi
	awk 'BEGIN { for (i = 0; i < 200000; i++)
		printf "app 1 %d.000001: 1 cycles:\n\t1 f%d (/bin/app)\n\n", i, i % 9 }' >perf.txt
	fg-collapse -j1 perf.txt >expected
	# A thread's stack is this large too, and does not fit.
	ulimit -s 1000000 || skip 'the stack size cannot be raised'
	within 500 fg-collapse -j2 perf.txt | cmp - expected
	gzip -1 <perf.txt | within 500 fg-collapse -j2 | cmp - expected
}

@test "a gzip bomb of one line or one JSON string is refused" {
	repeat 4M aaaa | gzip >filler
	copies 7 filler
	{ printf 'a 1\nb 2\n' | gzip && cat filler; } >line.gz
	refused 'line.gz: line 3: the line passes the limit of 256M bytes' \
		fg-collapse --from folded line.gz
	{ printf '{"nodes":[],"x":"' | gzip && cat filler; } >string.gz
	refused 'string.gz: line 1, byte 16: a string passes the limit of 1M bytes' \
		fg-collapse --from cpuprofile --limit line=1M string.gz
}

@test "a zstd bomb and a bomb in two layers are refused by their ratio" {
	need zstd
	repeat 16M '    ' | zstd >filler
	copies 12 filler
	{ printf '{"nodes":[' | zstd && cat filler; } >bomb.zst
	refused 'limit of 1000 times the stored size' fg-collapse --from cpuprofile bomb.zst
	contains "$stderr" '--limit ratio=2000'
	repeat 4M '    ' | gzip >filler
	copies 10 filler
	{ printf '{"nodes":[' | gzip && cat filler; } | zstd >bomb.gz.zst
	refused 'limit of 1000 times the stored size' fg-collapse --from cpuprofile bomb.gz.zst
}

@test "samples that repeat exactly are no bomb" {
	need zstd
	yes "$(repeat 100 'function;')leaf 1" | head -n 100000 | zstd >same.zst
	contains "$(within 1000 fg-collapse same.zst)" 'leaf 100000'
}

@test "zstd's window counts as held, and a lack of memory for it is not called corruption" {
	need zstd
	echo 'a 1' | zstd --long=31 >wide.zst
	refused 'the zstd window passes the limit of 16M bytes' fg-collapse --limit held=16M wide.zst
	if has_asan; then skip 'ASan cannot run under ulimit -v'; fi
	refused 'wide.zst: out of memory for the zstd window' fg-collapse wide.zst
}

# little BYTES NUMBER...: each in little-endian order.
little() {
	local number i
	for number in "${@:2}"; do
		for ((i = 0; i < $1; i++)); do
			printf '%b' "\\x$(printf %02x $((number >> 8 * i & 255)))"
		done
	done
}

# perf_header TYPE MISC BODY_SIZE
perf_header() {
	little 4 "$1" && little 2 "$2" $(($3 + 8))
}

# What `perf record -o -` starts with. Samples have an address, ids and a time.
perf_opening() {
	printf PERFILE2 && little 8 16
	perf_header 64 0 64 && little 4 1 64 && little 8 0 1 7 0 0 0 0
}

# perf_sample PADDING
perf_sample() {
	perf_header 9 2 $((24 + $1)) && little 4 4096 0 7 7 1 0 && head -c "$1" /dev/zero
}

# perf_packed [ZSTD_FLAG...]: standard input as one compressed record.
perf_packed() {
	zstd "$@" >packed
	perf_header 81 0 "$(wc -c <packed)" && cat packed
}

@test "the zstd inside perf.data is held to the ratio, and its window counts as held" {
	need zstd
	{ perf_header 70 0 65520 && head -c 65520 /dev/zero; } >idle
	copies 8 idle
	perf_packed <idle >filler
	copies 12 filler
	{ perf_opening && cat filler; } >bomb.data
	refused 'limit of 1000 times the stored size' fg-collapse bomb.data
	zstd -q bomb.data
	refused 'limit of 1000 times the stored size' fg-collapse bomb.data.zst

	{ perf_opening && perf_sample 0 | perf_packed --long=27; } >wide.data
	refused 'byte 88: the zstd window passes the limit of 16M' fg-collapse --limit held=16M wide.data
	contains "$(within 1000 fg-collapse wide.data)" ':7;[unknown] 1'
}

@test "large samples of perf.data that hardly differ are no bomb" {
	need zstd
	{ perf_sample 65496 && perf_header 68 0 0; } >samples
	copies 8 samples
	perf_packed <samples >filler
	copies 3 filler
	{ perf_opening && cat filler; } >stacks.data
	# They shrink over 4,000 times, as real copies of a stack can.
	contains "$(within 1000 fg-collapse --limit ratio=100 stacks.data)" ':7;[unknown] 2048'
}

@test "perf.data's waiting records, sections and copied mappings count as held" {
	perf_sample 0 >samples
	copies 16 samples
	{ perf_opening && cat samples; } >waiting.data
	refused 'in order passes the limit of 1M bytes' fg-collapse --limit held=1M waiting.data

	{
		printf PERFILE2 && little 8 104 80 104 2000000 0 0 0 0 0 0 0 0
		head -c 2000000 /dev/zero
	} >section.data
	refused 'a section of the file passes the limit of 1M' fg-collapse --limit held=1M section.data

	{
		perf_opening
		LC_ALL=C awk 'function word(n) { printf "%c%c%c%c", n % 256, n / 256 % 256, n / 65536, 0 }
		function words(list, all, count, i) {
			count = split(list, all)
			for (i = 1; i <= count; i++) word(all[i])
		}
		BEGIN {
			for (n = 1; n <= 300; n++) words("1 " 2 + 48 * 65536 " 7 7 " n * 16 " 0 8 0 0 0 47 0")
			for (n = 10; n < 310; n++) words("7 " 32 * 65536 " " n " 7 " n " 7 0 0")
		}'
	} >forks.data
	refused 'have mapped passes the limit of 1M' fg-collapse --limit held=1M forks.data
}

@test "tables, reports and other tools' pictures count as held" {
	{ echo 'Function Stack,CPU Time:Self' && echo "f,1$(repeat 200000 ,)"; } >cells.csv
	refused 'line 2: the table passes the limit of 1M bytes' fg-collapse --limit held=1M cells.csv
	{ echo '# Overhead  Symbol' && yes '  0.00%  [.] f' | head -n 100000; } >rows
	refused 'the report passes the limit of 1M bytes' fg-collapse --limit held=1M rows
	{ head -n 2 rows && echo "100.00% $(repeat 100000 'f;')g"; } >links
	refused 'links: line 3: the report passes' fg-collapse --limit held=1M links
	{
		echo '# Overhead  Command / Symbol' && echo "  100.00%  $(repeat 100000 a)"
		yes '       1.00%  [.] f' | head -n 100
	} >levels
	refused 'the report passes the limit of 1M bytes' fg-collapse --limit held=1M levels
	{
		echo '<svg>'
		yes '<g><title>f (1 samples, 1%)</title><rect x="0" y="0" width="1" height="1"/></g>' |
			head -n 20000
	} >boxes.svg
	refused 'the picture passes the limit of 1M bytes' fg-collapse --limit held=1M boxes.svg
}

@test "a report's headings without rows take no memory" {
	{ yes '# Overhead  Symbol' | head -n 200000 && echo '  100.00%  [.] f'; } >headings
	contains "$(within 200 fg-collapse headings)" 'f 100'
}

@test "a call graph that repeats a long chain for each of many ends is refused" {
	{
		printf '# Overhead  Samples  Symbol\n  100.00%%  5000  [.] f\n            ---f\n'
		yes '            g' | head -n 5000
		yes '             --1--h' | head -n 5000
	} >fan
	refused 'as stacks passes the limit of 1000 times' fg-collapse fan
	contains "$(within 1000 fg-collapse --limit ratio=4000 fan)" ';g;f;f 5000'
}

@test "a sample of perf script text without end is refused by its depth" {
	yes $'\t1' | head -n 1M | gzip >filler
	copies 9 filler
	{ echo 'app 1 1.000001: 1 cycles:' | gzip && cat filler; } >endless.gz
	refused 'a stack passes the limit of 1M frames' fg-collapse endless.gz
}

@test "bcc's delimiters do not go over the frames above them again" {
	{ yes ' f' | head -n 200000 && yes ' --' | head -n 200000 && echo ' 1'; } >delimiters
	contains "$(within 1000 fg-collapse --from bcc --kernel delimiters)" ';f_[k] 1'
}

@test "deep JSON and XML are refused" {
	{ printf '{"nodes":[],"x":' && repeat 5M '['; } >deep.json
	refused 'deep.json: line 1, byte 4194319: the JSON passes the limit of 4M levels' \
		fg-collapse --from cpuprofile deep.json
	{ echo '<trace-query-result>' && repeat 2000 '<a>'; } >deep.xml
	refused 'deep.xml: line 2: the XML passes the limit of 10 levels' \
		fg-collapse --from xctrace --limit nesting=10 deep.xml
}

@test "XML entities are not expanded" {
	local i
	{
		echo '<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e0 "ha">'
		for i in {1..12}; do echo "<!ENTITY e$i \"$(repeat 10 "&e$((i - 1));")\">"; done
		echo ']><trace-query-result><node a="&e12;">&e12;</node></trace-query-result>'
	} >bomb.xml
	refused 'bomb.xml: line 14: not well-formed XML' fg-collapse --from xctrace bomb.xml
}

@test "a length that lies costs no memory, and no more than is held when data follows" {
	printf '\x12\xff\xff\xff\xff\xff\xff\xff\x3f' >lie.pb
	{ head -c 8 "$FORMATS/jfr/app.jfr" && printf '\x3f\0\0\0\0\0\0\0' &&
		tail -c +17 "$FORMATS/jfr/app.jfr"; } >lie.jfr
	refused 'lie.pb: ' fg-collapse --from pprof lie.pb
	lacks "$stderr" 'out of memory'
	refused 'lie.jfr: the input is cut short' fg-collapse --strict lie.jfr

	head -c 16M /dev/zero | gzip >filler
	copies 8 filler
	{ gzip <lie.pb && cat filler; } >bomb.pb.gz
	{ gzip <lie.jfr && cat filler; } >bomb.jfr.gz
	refused '--limit held=32M' fg-collapse --limit held=16M --from pprof bomb.pb.gz
	refused 'bomb.jfr.gz: byte 0: ' fg-collapse --limit held=16M bomb.jfr.gz
	contains "$stderr" '--limit held=32M'
}

@test "a PNG under any memory limit is either whole or refused" {
	if has_asan; then skip 'ASan cannot run under ulimit -v'; fi
	local megabytes refusals=0
	echo 'main;parse 1' >in
	fg-render in -o whole.png
	for megabytes in {80..400..16}; do
		echo old >out.png
		run within "$megabytes" fg-render in -o out.png
		if ((status == 0)); then
			cmp out.png whole.png
		else
			equal "$(<out.png)" old
			# 127 is the loader, which could not map the libraries.
			((status == 127)) || equal "$status" 2
			[[ $output != *"a PNG's fonts"* ]] || ((++refusals))
		fi
	done
	((refusals > 0))
	cmp out.png whole.png
}

@test "running out of memory is a clear error" {
	if has_asan; then skip 'ASan cannot run under ulimit -v'; fi
	endless() { seq -f 'main;f%.0f;a;b;c;d;e;f;g;h 1' 1e9 2>/dev/null | within 200 "$@"; }
	local tool
	for tool in fg-collapse fg-render; do
		run -2 --separate-stderr endless "$tool"
		contains "$stderr" 'standard input: '
		contains "$stderr" 'out of memory'
	done
}

@test "a pattern that is slow on each of many names is refused" {
	# No single name needs enough steps for PCRE2's own limit.
	seq -f 'main;handle_request_x(%.0f) 1' 50000 >names
	local slow='^(\w+)+\d'
	refused 'backtracks too much' fg-collapse --focus "$slow" names
	refused 'backtracks too much' fg-collapse --rename "$slow=x" names
	refused 'backtracks too much' fg-render --highlight "$slow" names
	contains "$(fg-collapse --rename '(.*)_(.*)\(.*=$2' names)" 'main;x 50000'
}

@test "a pattern that is slow on the label of each of many samples is refused" {
	printf '\x12\x0a\x08\x01\x10\x01\x1a\x04\x08\x01\x10\x02' >samples
	copies 16 samples
	{ printf '\x0a\x04\x08\x01\x10\x01\x22\x02\x08\x01' && cat samples &&
		printf '\x32\x00\x32\x01k\x32\x13handle_request_x(1)'; } >labels.pb
	contains "$(fg-collapse --from pprof --label k=request labels.pb)" ' 65536'
	refused 'backtracks too much' fg-collapse --from pprof --label 'k=^(\w+)+\d' labels.pb
}

@test "a long list of names is a pattern like any other" {
	seq -f 'main;name_%.0f 1' 3000 >names
	local count
	for count in 300 2000; do
		equal "$(fg-collapse --focus "^($(seq -s '|' -f 'name_%.0f' "$count"))\$" names |
			grep -c name_)" "$count"
	done
}

@test "a limit that makes no sense is refused" {
	local limit
	for limit in depth depth=0 depth=-1 depth=2X depth=99999999999T depth=18446744073709551616; do
		refused 'expected a whole number' fg-collapse --limit "$limit" /dev/null
	done
	refused 'one of line, depth' fg-collapse --limit size=1 /dev/null
}

@test "a name with very many matches is renamed, as is one that is not UTF-8" {
	printf '%0400000d 1\n' 0 >long
	equal "$(timeout 60 fg-collapse --rename '0=é' long | tr -d 'é')" ' 1'
	equal "$(printf 'a\xffaéa 1\n' | fg-collapse --rename 'a=b')" "$(printf 'b\xffbéb 1')"
}
