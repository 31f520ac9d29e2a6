#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers

SHOP=$ROOT/samples/formats/perf-script/shop.txt

@test "the sample recording collapses to the sample folded file" {
	run -0 --separate-stderr fg-collapse "$SHOP"
	equal "$output" "$(cat "$SHOP.folded")"
	equal "$stderr" ""
}

@test "--header gives the event, the samples and the unit, and --no-header takes them away" {
	fg-collapse --header "$SHOP" -o with
	equal "$(head -1 with | without_dso)" "# fg: event=cpu-clock samples=12 unit=nanoseconds"
	fg-collapse with | cmp - with
	fg-collapse --no-header with | cmp - "$SHOP.folded"
}

@test "inferno's command lines run" {
	run -0 fg-collapse -n 1 -vv --all --tid --skip-after flush_log --event-filter cpu-clock \
		"$SHOP"
	contains "$output" "flush_log;write;do_syscall_64_[k];vfs_write_[k] 20000000"
	contains "$output" "shop-4100/4100;_start;"
	lacks "$output" worker_loop
}

@test "--inline is accepted with a note, which -q silences" {
	run -0 --separate-stderr fg-collapse --inline --context "$SHOP"
	contains "$stderr" "come from the recording"
	run -0 --separate-stderr fg-collapse -q --inline "$SHOP"
	equal "$stderr" ""
}

@test "several files are summed, with their samples" {
	run -0 fg-collapse --header "$SHOP" - < <(cat "$SHOP")
	contains "${lines[0]}" "samples=24 "
	equal "$(folded_total <<<"$output")" 240000000
}

@test "files with different units or numbers of counts are not summed" {
	printf '# fg: unit=bytes\nmain 1\n' >bytes
	run -2 fg-collapse "$SHOP" bytes
	contains "$output" "bytes: cannot be added to the files before it: the units differ"
	echo 'main 1 2' >pairs
	run -2 fg-collapse bytes pairs
	contains "$output" "it has two counts"
}

@test "a file that states no unit is summed with a note" {
	run -0 --separate-stderr fg-collapse "$SHOP" "$SHOP.folded"
	contains "$stderr" "taken to be in nanoseconds"
}

@test "what is no profile is refused, and an existing output is left alone" {
	echo kept >out
	: >empty
	printf 'PERFILE2\0\0\0' >perf.data
	echo '<?xml version="1.0"?><svg width="1200">' >out.svg
	mkdir folder
	for pair in 'empty:found empty input' 'perf.data:ends within its header' 'out.svg:an SVG picture' \
		'folder:found a directory' 'missing:No such file'; do
		run -2 fg-collapse "${pair%%:*}" -o out
		contains "$output" "fg-collapse: ${pair%%:*}: "
		contains "$output" "${pair#*:}"
	done
	equal "$(cat out)" kept
}

@test "a terminal as standard input is refused" {
	need script
	script -qec true /dev/null </dev/null || skip "no pseudo-terminal can be opened"
	run -2 script -qec fg-collapse /dev/null </dev/null
	contains "$output" "found a terminal"
}

@test "unknown formats are refused with the known ones" {
	run -2 fg-collapse --from nonsense "$SHOP.folded"
	contains "$output" perf-script
	run -2 fg-collapse --format nonsense "$SHOP.folded"
	contains "$output" folded
}

@test "a full disk is an error" {
	[[ -w /dev/full ]] || skip "there is no /dev/full"
	run -2 fg-collapse "$SHOP.folded" -o /dev/full
	contains "$output" "No space left"
}

@test "the first Ctrl-C passes while a pipe is read" {
	env --default-signal=INT true || skip "env cannot restore a signal"
	mkfifo pipe
	env --default-signal=INT fg-collapse pipe >out 3>&- &
	# This returns once fg-collapse has opened the pipe, by when it has its handler.
	exec 8>pipe
	echo 'main;before 1' >&8
	kill -INT $!
	echo 'main;after 2' >&8
	exec 8>&-
	wait $!
	equal "$(folded_total <out)" 3
}

# bats test_tags=slow
@test "every sample of a real perf recording is counted, whichever fields are printed" {
	need perf
	# shellcheck disable=SC2016 # The inner shell expands these.
	perf record -q -N -e cpu-clock -g -o perf.data -- \
		sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done' ||
		skip "perf cannot record here"
	samples=$(perf script -F tid | wc -l)
	for fields in comm,tid,time,event,ip,sym,dso comm,ip,sym pid,tid,ip comm,tid \
		time,event,ip,dso comm,pid,misc,event,ip,sym,symoff; do
		perf script -F "$fields" --show-task-events | fg-collapse >folded 2>notes
		equal "$fields $(folded_total <folded)" "$fields $samples"
		equal "$(cat notes)" ""
	done
}

@test "joined pmcstat graphs of one event add up" {
	local graph=$ROOT/samples/formats/pmcstat/graph.txt
	run -0 --separate-stderr fg-collapse < <(cat "$graph" "$graph")
	equal "$output" "$(fg-collapse "$graph" "$graph")"
	equal "$(folded_total <<<"$output")" 400
	equal "$stderr" ""
}

@test "a file without samples need not have the metric of a sum" {
	echo '{"nodes":[{"id":1,"callFrame":{"functionName":"(root)"}}],"samples":[]}' >empty
	run -0 --separate-stderr fg-collapse --no-header --metric cpu-clock empty "$SHOP"
	equal "$output" "$(cat "$SHOP.folded")"
}

@test "a region's name is kept exactly in a recording with lines and offsets" {
	printf '%s\n' '# fg: recording=1 event=cpu-clock unit=nanoseconds lines=yes offsets=yes' \
		'app 1/1 [000] 1.000000: 5 cpu-clock: ' $'\t10 f(int)+0x1f (/app)' '  a.c:3' \
		$'\t0 g(int)+0x10 ([region])' $'\t0 sort(big) ([region])' '' \
		'# fg: end=recording samples=1 lost=0 unsampled=0 unit=nanoseconds' >stream
	equal "$(fg-collapse stream | grep -v '^# ')" 'app;sort(big);g(int)+0x10;f+0x1f:a.c:3 5'
}
