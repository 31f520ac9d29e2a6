#!/usr/bin/env bats
# Made-up perf.data files that would expand or pile up without end.
# bats file_tags=slow
load helpers
load limits_helpers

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
