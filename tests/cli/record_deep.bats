#!/usr/bin/env bats
# Stacks that go beyond the kernel's copy.
load helpers
load record_helpers

@test "record: callers that take uneven turns above a deep stack are never mixed up" {
	build tests/programs/uneven_callers.c
	record ./app
	share_is 'leaf_b' 3 25
	share_is 'caller_a.*leaf_b|caller_b.*leaf_a' 0 0
	share_is '^app;.truncated.;descend' 90 100
	contains "$(cat summary)" 'deeper than'
}

@test "record: an untouched buffer cuts the stack, and the summary says so" {
	build tests/programs/untouched_buffer.c -fno-stack-clash-protection
	record --no-recover ./app
	share_is '^app;.truncated.;outer.*;inner' 90 100
	contains "$(cat summary)" 'untouched page'
}
