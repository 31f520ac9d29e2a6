#!/usr/bin/env bats
# shellcheck disable=SC2086 # Each $command is a tool with its arguments.
# Output is whole or absent, wherever it goes and whatever happens on the way.
load helpers
load faults_helpers

COMMANDS=('fg-collapse old' 'fg-collapse --format pprof old' 'fg-render old' 'fg-diff old new')
RECORDERS=('fg-record -q' 'fg-record -q --stat')

@test "a full disk is an error in every tool" {
	[[ -w /dev/full ]] || skip 'there is no /dev/full'
	write_profiles
	for command in "${COMMANDS[@]}" 'fg-render --format png old'; do
		run -2 sh -c "$command >/dev/full"
		contains "$output" 'cannot write standard output: No space left'
	done
	mkdir parts report
	ln -s /dev/full parts/main.svg
	ln -s /dev/full report/index.html
	run -2 fg-render --split parts old
	contains "$output" 'main.svg: No space left'
	run -2 fg-diff --report report old new
	contains "$output" 'index.html: No space left'
	need_sampling
	for command in "${RECORDERS[@]}"; do
		run -125 $command -o /dev/full true
		contains "$output" 'cannot write /dev/full: No space left'
	done
}

@test "a closed pipe ends a tool quietly, or with an error where SIGPIPE is ignored" {
	env --default-signal=PIPE true || skip 'env cannot restore a signal'
	write_profiles
	mkfifo pipe
	exec 7<>pipe
	exec 8>pipe 7<&-
	for command in "${COMMANDS[@]}"; do
		run -141 env --default-signal=PIPE sh -c "exec $command -q >&8"
		equal "$output" ''
		run -2 env --ignore-signal=PIPE sh -c "exec $command -q >&8"
		contains "$output" 'Broken pipe'
	done
}

@test "interrupted and short reads and writes change nothing" {
	build_mishaps
	write_profiles
	gzip -k old
	for command in "${COMMANDS[@]}" 'fg-collapse old.gz' 'fg-collapse -'; do
		$command <new >usual
		with_mishap STUTTER=1 $command < <(cat new) >got
		cmp got usual
	done
	need_sampling
	with_mishap STUTTER=1 fg-record -q -o stream awk 'BEGIN { while (i++ < 2e6); }'
	run -0 fg-collapse --strict stream
	contains "$output" 'awk;'
	with_mishap STUTTER=1 fg-record -q --stat -o counts.csv true
	equal "$(cut -d, -f1,2 counts.csv)" "$(fg-record -q --stat --format csv true | cut -d, -f1,2)"
}

@test "a kill in the middle of a write leaves the old file, and no other" {
	build_mishaps
	write_profiles
	mkdir out
	echo precious >out/file
	for command in "${COMMANDS[@]}"; do
		run -137 with_mishap KILL_AT_WRITE=1 $command -o out/file
	done
	run -137 with_mishap KILL_AT_WRITE=1 fg-render --split out old
	run -137 with_mishap KILL_AT_WRITE=1 fg-diff --report out old new
	equal "$(ls -A out) $(<out/file)" 'file precious'
	need_sampling
	run -137 with_mishap KILL_AT_WRITE=1 fg-record --stat -o out/file true
	equal "$(ls -A out) $(<out/file)" 'file precious'
}

# goes_anywhere COMMAND...: tries each kind of place with -o, which is put after the tool's name.
goes_anywhere() {
	local place
	rm -f link fifo target
	ln -s target link
	"$1" -o link "${@:2}"
	[[ -L link && -s target ]]
	mkfifo fifo
	cat fifo >got 3>&- &
	"$1" -o fifo "${@:2}"
	wait $!
	[[ -p fifo && -s got ]]
	ln -sf /dev/stdout link
	for place in /dev/stdout /dev/stderr /dev/fd/5 link; do
		echo earlier >log
		"$1" -o "$place" "${@:2}" >>log 2>&1 5>&1
		equal "$(head -n1 log)" earlier
		(($(wc -c <log) > 20))
	done
}

@test "-o takes a dangling link, a FIFO or a descriptor's name" {
	write_profiles
	for command in "${COMMANDS[@]}"; do
		goes_anywhere $command
	done
	ln -s loop loop
	run -2 fg-collapse old -o loop
	contains "$output" 'Too many levels of symbolic links'
	need_sampling
	goes_anywhere fg-record -q true
	goes_anywhere fg-record -q --stat true
}

@test "-o does not follow another user's link in a shared folder" {
	((EUID == 0)) || skip 'only root can give a link away'
	write_profiles
	mkdir -m 1777 shared
	echo precious >mine
	ln -s ../mine shared/out
	chown -h 12345 shared/out || skip 'there is no other user here'
	run -2 fg-collapse old -o shared/out
	contains "$output" 'Permission denied'
	run -125 fg-record -o shared/out true
	contains "$output" 'Permission denied'
	equal "$(<mine)" precious
}

# bats test_tags=slow
@test "the result is the same in German and Turkish" {
	need localedef
	write_profiles
	local name
	for name in de_DE tr_TR; do
		localedef -i "$name" -f UTF-8 "./$name.UTF-8" || skip "the locale $name cannot be built"
		equal "$(env LOCPATH="$PWD" LC_ALL="$name.UTF-8" locale decimal_point)" ,
	done
	for command in "${COMMANDS[@]}" 'fg-render --format '{png,text,csv}' --minwidth 0.5 old' \
		'fg-diff --format '{md,json}' old new'; do
		LC_ALL=C $command >usual
		for name in de_DE tr_TR; do
			env LOCPATH="$PWD" LC_ALL="$name.UTF-8" sh -c "$command" | cmp - usual
		done
	done
}
