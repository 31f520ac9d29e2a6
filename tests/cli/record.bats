#!/usr/bin/env bats
load helpers
load record_helpers

SPLIT=samples/workloads/split.c
ODD=tests/programs/odd_stacks.c

@test "record: a known split comes out right without frame pointers" {
	build $SPLIT
	record ./app
	split_is_right
	contains "$(tail -n 1 stream)" "end=recording samples=$(grep -c ' cpu-clock: $' stream) "
}

@test "record: so does a static binary" {
	build $SPLIT -static || skip 'there is no static C library'
	record ./app
	split_is_right
}

@test "record: so does one linked by lld" {
	need ld.lld
	build $SPLIT -fuse-ld=lld
	record ./app
	split_is_right
}

@test "record: an ordinary user with no locked memory gets the same" {
	((EUID == 0)) || skip 'the other tests already run as an ordinary user'
	(($(cat /proc/sys/kernel/perf_event_paranoid) <= 2)) || skip 'ordinary users may not sample'
	need setpriv
	build $SPLIT
	local open
	open=$(mktemp -d /tmp/fg-test.XXXXXX)
	cp app "$FG_BIN/fg-record" "$open"
	chmod -R a+rX "$open"
	(ulimit -l 0 && setpriv --reuid=65534 --regid=65534 --clear-groups \
		"$open/fg-record" "$open/app") | fg-collapse >folded
	rm -r "$open"
	split_is_right
}

@test "record: threads and children appear" {
	build samples/workloads/threads.c
	record ./app
	for i in 0 1 2 3; do share_is "^worker-$i;.*thread_work" 10 30; done
	share_is 'main;child_work' 10 30
}

@test "record: inlined functions are qualified frames, unless turned off" {
	need c++
	c++ -O2 -g "$ROOT/samples/workloads/inline.cpp" -o app
	record ./app 0.2
	share_is 'demo::hash_phase<unsigned long>;.*;demo::hot_mix' 20 90
	record --no-inline ./app 0.2
	share_is hot_mix 0 0
}

@test "record: a stripped binary is named through its debuglink, or else by offsets" {
	build $SPLIT -g
	objcopy --only-keep-debug app app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug app
	record ./app 0.2
	share_is 'main;middle_.;leaf_' 90 100
	rm app.debug
	record ./app 0.2
	share_is 'app.0x' 90 100
	contains "$(cat summary)" 'unnamed functions'
}

@test "record: signal handlers, the vdso and a deleted binary give whole stacks" {
	build $ODD
	for kind in signal vdso delete; do
		record ./app $kind
		share_is '^app;_start;.*;main' 90 100
	done
}

@test "record: a stack deeper than the copy is marked as cut" {
	build samples/workloads/deep.c
	record ./app 0.2
	share_is '^app;.truncated.;recurse' 90 100
	contains "$(cat summary)" 'deeper than'
}

@test "record: without CFI, frame pointers are followed and no caller is skipped" {
	build $SPLIT -fno-asynchronous-unwind-tables -fno-omit-frame-pointer
	record ./app 0.2
	share_is '_start;.*main;middle_.;leaf_' 90 100
	build $SPLIT -fno-asynchronous-unwind-tables
	record ./app 0.2
	share_is 'truncated|main;middle_.;leaf_' 90 100
}

@test "record: no thread name loses a sample" {
	build $ODD
	for name in '# x' '' $'a\n\nb'; do
		record ./app name "$name"
		equal "$(folded_total <folded)" $(($(grep -c ' cpu-clock: $' stream) * 1003009))
	done
}

@test "record: inferno reads the same total" {
	need inferno-collapse-perf
	build samples/workloads/threads.c
	record ./app 0.3
	equal "$(inferno-collapse-perf stream | folded_total)" "$(folded_total <folded)"
}

@test "record: the program keeps its input, signals and descriptors, and stays out of the pipe" {
	equal "$(fg-record -o out ls /proc/self/fd)" "$(ls /proc/self/fd)"
	equal "$(fg-record -o out grep '^Sig[BI]' /proc/self/status)" \
		"$(grep '^Sig[BI]' /proc/self/status)"
	fg-record cat <<<'from the program' >stream 2>summary
	contains "$(cat summary)" 'from the program'
	lacks "$(cat stream)" 'from the program'
}

@test "record: exit statuses are those of env" {
	run -7 fg-record -o out sh -c 'exit 7'
	run -127 fg-record -o none ./missing
	run -126 fg-record -o none /
	[[ ! -e none && ! -e none.partial ]]
	build $ODD
	run -137 fg-record -o out ./app kill
	grep -q spin out
}

@test "record: -d and SIGTERM leave a finished stream" {
	build $SPLIT
	record -d 0.5 ./app 1000
	contains "$(tail -n 1 stream)" end=recording
	fg-record -o out ./app 1000 3>&- &
	await_samples out.partial
	kill $!
	wait $! || equal $? 143
	contains "$(tail -n 1 out)" end=recording
}

@test "record: samples dropped while the recorder is stopped are counted" {
	build $SPLIT
	# shellcheck disable=SC2016
	record sh -c 'kill -STOP $PPID; ./app; kill -CONT $PPID; ./app 0.1'
	contains "$(cat summary)" 'samples were lost'
	lacks "$(tail -n 1 stream)" ' lost=0 '
}

@test "record: a closed pipe ends the recording" {
	build $SPLIT
	run -125 bash -o pipefail -c 'fg-record ./app 1000 | head -n 1'
	contains "$output" 'cannot write standard output'
}

@test "record: a refusal by seccomp is named" {
	build tests/programs/deny_perf.c
	run -125 ./app fg-record touch ran
	contains "$output" 'seccomp filter'
	[[ ! -e ran ]]
}

@test "record: an interrupt to the whole pipeline still leaves a finished profile" {
	need setsid
	env --default-signal=INT true || skip 'env cannot reset a signal'
	build $SPLIT
	env --default-signal=INT setsid bash -c \
		'fg-record ./app 1000 | tee -i stream | fg-collapse >folded' 3>&- &
	await_samples stream
	kill -INT -- -$!
	wait $! || true
	contains "$(tail -n 1 stream)" end=recording
	share_is 'main;middle_' 80 100
}
