#!/usr/bin/env bats
# fg-record --wall. Preemption depends on the machine's load, so shares are taken without it.
load helpers
load record_helpers

without_preemption() {
	fg-collapse -q --ignore preempted stream >folded
}

sleepy_is_half_and_half() {
	without_preemption
	share_is '_start;.*main;busy_half' 42 55
	share_is '_start;.*main;blocked_half;.*blocked' 45 58
}

@test "wall: an ordinary user sees sleepy.c half busy and half blocked" {
	build samples/workloads/sleepy.c
	become_ordinary
	"${ORDINARY[@]}" ./fg-record --wall ./app >stream 2>summary
	sleepy_is_half_and_half
	contains "$(cat summary)" 'ms blocked'
}

@test "wall: a blocked stack is whole where the code needs its frame pointer" {
	build samples/workloads/sleepy.c -O0 -fno-omit-frame-pointer
	record --wall ./app
	sleepy_is_half_and_half
}

@test "wall: brief waits, and a wait that lasts to the end, are all counted" {
	build tests/programs/napper.c
	record --wall ./app
	without_preemption
	share_is 'wait_forever;.*blocked' 45 75
	share_is 'main;brief_naps;.*blocked' 20 52
}

@test "wall: an event that is no clock is refused" {
	run -2 fg-record --wall -e page-faults true
	contains "$output" '--wall measures time'
}

@test "wall: a wait that outlasts the whole program's region counts for as long as that" {
	# shellcheck disable=SC2016
	record --wall --regions sh -c 'cp "$(command -v sleep)" idler; ./idler 60 & sleep 0.2
		echo begin nap 1<>"$FG_REGIONS"; sleep 0.2; echo end 1<>"$FG_REGIONS"; sleep 0.1; kill $!'
	share_is '^idler;.region: nap.;.*blocked' 15 50
}
