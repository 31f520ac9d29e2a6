#!/usr/bin/env bats
# The benchmark times only outputs that agree. The peer is a script that prints what a test gives it.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	{ type -P hyperfine && type -P time; } >/dev/null || skip 'needs hyperfine and GNU time: make deps bench'
	printf 'app 1 1.0: 1 cpu-clock:\n\t1 %s (/app)\n\t2 main (/app)\n\n' parse parse draw >in.txt
	mkdir peer
}

bench_against() {
	printf '%s\n' "$@" >peer/stacks
	printf '#!/bin/sh\ncat "%s"\n' "$PWD/peer/stacks" >peer/inferno-collapse-perf
	chmod +x peer/inferno-collapse-perf
	run env PATH="$PWD/peer:$PATH" CACHE=cache JOBS=collapse RUNS=1 "$ROOT/tests/bench/run" in.txt
}

@test "outputs that agree get a row" {
	bench_against 'app;main;parse 2' 'app;main;draw 1'
	[[ $status == 0 && $output == *'| Collapse, in (0 MB) | inferno-collapse-perf |'*' MB |'* ]]
}

@test "another total fails the benchmark" {
	bench_against 'app;main;parse 2' 'app;main;draw 2'
	[[ $status == 1 && $output == *"total is 3, and the peer's is 4"* && $output != *' ms |'* ]]
}

@test "the same total on other stacks fails the benchmark" {
	bench_against 'app;main;parse 1' 'app;main;draw 2'
	[[ $status == 1 && $output == *'+1 app;main;parse'* && $output != *' ms |'* ]]
}
