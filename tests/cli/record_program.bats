#!/usr/bin/env bats
# What the recorded program sees, and how a recording ends.
load helpers
load record_helpers

SPLIT=samples/workloads/split.c
ODD=tests/programs/odd_stacks.c

@test "record: the program keeps its input, signals and descriptors, and stays out of the pipe" {
	equal "$(fg-record -o out ls /proc/self/fd)" "$(ls /proc/self/fd)"
	equal "$(fg-record -o out grep '^Sig[BI]' /proc/self/status)" \
		"$(grep '^Sig[BI]' /proc/self/status)"
	fg-record cat <<<'from the program' >stream 2>summary
	contains "$(cat summary)" 'from the program'
	lacks "$(cat stream)" 'from the program'
}

@test "record: a command in quotes gets advice, but a program's name may hold a space" {
	run -127 fg-record -o out 'ls -l'
	contains "$output" 'Take the quotes off'
	printf '#!/missing\n' >'my app'
	chmod +x 'my app'
	run -127 fg-record -o out './my app'
	lacks "$output" quotes
}

@test "record: a recording under a picture's name gets a note" {
	run -0 fg-record -o a.svg true
	contains "$output" 'not a picture; to draw it: fg-render a.svg -o a.graph.svg'
	contains "$(fg-record true 2>&1 >b.png)" 'b.png holds a profile'
	run -0 fg-record -o a.perf true
	lacks "$output" picture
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

# bats test_tags=slow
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

@test "record: a closed pipe ends the recording, and not the program" {
	build $SPLIT
	run -125 bash -o pipefail -c 'fg-record sh -c "
		until grep -qs waiting said; do ./app 0.05; done; touch finished" 2>said | head -n 1'
	contains "$(<said)" 'cannot write standard output'
	[[ -e finished ]]
}

@test "record: a crash keeps its status and its samples in a pipe" {
	build $ODD
	ulimit -c 0
	run -134 bash -o pipefail -c 'fg-record ./app crash | fg-collapse >folded'
	contains "$output" 'was ended by a signal'
	share_is 'main;spin' 80 100
}

@test "record: a program that never works gives a finished stream and a reason" {
	run -0 fg-record -c 10000000000 -o out true
	contains "$output" 'no samples'
	contains "$(tail -n 1 out)" 'end=recording samples=0 '
}

@test "record: a child that outlives the command does not hold the pipe" {
	mkfifo gate
	fg-record sh -c '(read -r _ <gate; touch finished) & true' 2>summary 3>&- | cat >stream
	[[ ! -e finished ]]
	echo >gate
	contains "$(tail -n 1 stream)" end=recording
	contains "$(cat summary)" 'left 1 of its processes running'
}

@test "record: on a terminal the samples go to a file" {
	build_terminal
	run -0 ./terminal fg-record true </dev/null
	contains "$output" 'fg-render fg-record.perf'
	contains "$(tail -n 1 fg-record.perf)" end=recording
}

@test "record: a killed recorder leaves a readable partial file" {
	build tests/programs/interruptible.c
	# shellcheck disable=SC2016
	fg-record -o out sh -c 'echo $$ >pid; exec ./app' 3>&- &
	await test -e ready
	await grep -qs work out.partial
	kill -KILL $!
	kill "$(cat pid)"
	await test -s signals
	[[ ! -e out ]]
	fg-collapse out.partial >folded
	share_is 'main;work' 50 100
}

@test "record: a second recorder does not take the file that one is writing" {
	build tests/programs/interruptible.c
	fg-record -o out ./app 3>&- &
	await test -e ready
	await grep -qs work out.partial
	run -125 fg-record -o out touch started
	kill -TERM $!
	wait $! || true
	contains "$output" 'cannot write out: its .partial file is in use by another recording'
	[[ ! -e started ]]
	fg-collapse --strict out >folded
	share_is 'main;work' 50 100
}

@test "record: the partial file of a recorder that is gone is replaced" {
	head -n3 "$ROOT/tests/stored/recording-v1.perf" >out.partial
	fg-record -o out true
	[[ ! -e out.partial ]]
	grep -q 'end=recording' out
}
