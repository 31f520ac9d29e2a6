#!/usr/bin/env bats
load helpers
load record_helpers

FAR=tests/programs/far_frames.c

record_as_ordinary() {
	become_ordinary
	"${ORDINARY[@]}" ./fg-record "$@" >stream 2>summary
	fg-collapse stream >folded
}

@test "record: a stack deeper than the copy is recovered, and counted as inferred" {
	build samples/workloads/deep.c
	record_as_ordinary ./app 0.7
	share_is '^app;_start;.*;main;recurse;.*;leaf' 90 100
	contains "$(cat summary)" 'outer frames inferred'
	[[ $(grep '_start.*;leaf' folded | awk -F ';recurse' '{ print NF - 1 }' | sort -u) == 300 ]]
}

@test "record: callers that change every 3 ms lend no wrong parent" {
	"$ROOT/tests/bench/deep_stacks" 1 3000
}

@test "record: an untouched buffer does not cut the stack" {
	build $FAR
	record --no-recover ./app buffer
	share_is 'truncated' 90 100
	record ./app buffer
	share_is '^app;_start;.*;main;outer.*;inner' 80 100
}

@test "record: a thread's deep stack is recovered" {
	build $FAR
	record ./app thread
	share_is 'truncated' 0 20
	contains "$(cat summary)" 'outer frames inferred'
}

@test "record: a stack beyond the limit stays truncated, with a note" {
	build $FAR
	record ./app huge
	share_is 'truncated.;outer' 90 100
	contains "$(cat summary)" 'more than 2 MiB'
}

@test "record: memory that may not be read leaves stacks truncated, with a note" {
	build $FAR
	record_as_ordinary ./app private
	share_is 'truncated' 90 100
	contains "$(cat summary)" 'was refused'
}

@test "record: shallow stacks are not inferred" {
	build samples/workloads/split.c
	record ./app 0.2
	[[ $(cat summary) != *inferred* ]]
}
