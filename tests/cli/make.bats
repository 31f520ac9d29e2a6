#!/usr/bin/env bats
# scripts/deps and scripts/demo, against stand-ins for the programs that they call.
load helpers
load picture_helpers

# bare_machine PROGRAM...: a PATH with the basic utilities and do-nothing copies of the PROGRAMs.
bare_machine() {
	rm -rf path
	mkdir path
	for utility in cat dirname tr sort grep cmp; do
		ln -s "$(command -v "$utility")" path
	done
	for program; do
		printf '#!/bin/sh\necho 1000\n' >"path/$program"
		chmod +x "path/$program"
	done
}

deps() {
	PATH=$PWD/path CC=cc "$ROOT/scripts/deps" --dry-run "$@"
}

@test "deps does nothing when all is there" {
	run -0 "$ROOT/scripts/deps" --dry-run build
	equal "$output" ''
}

@test "deps refuses a group that it does not know" {
	run -2 "$ROOT/scripts/deps" --dry-run tests
	contains "$output" 'no group called tests'
}

@test "deps asks each package manager for its own names, through sudo" {
	for expected in 'apt-get libcairo2-dev' 'dnf cairo-devel' 'apk cairo-dev' 'pacman libelf'; do
		bare_machine id sudo "${expected% *}"
		run -0 deps build
		contains "$output" "sudo ${expected% *}"
		contains "$output" " ${expected#* } "
		lacks "$output" cmocka
	done
}

@test "deps needs no sudo as root, and without either gives the command to run" {
	bare_machine id apk
	run -1 deps test
	contains "$output" 'Run this as root, then try again: apk add'
	sed -i s/1000/0/ path/id
	run -0 deps test
	contains "$output" 'deps: apk add'
}

@test "the demo draws the stored recording when sampling is refused" {
	mkdir bin
	ln -s "$FG_BIN/fg-collapse" "$FG_BIN/fg-render" bin
	printf '#!/bin/sh\necho refused >&2\nexit 125\n' >bin/fg-record
	chmod +x bin/fg-record
	run -0 "$ROOT/scripts/demo" bin build out.svg
	contains "$output" $'refused\nThis machine does not allow sampling'
	contains "$(tooltips out.svg)" trace_ray
}
