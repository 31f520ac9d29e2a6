#!/usr/bin/env bats
# No escape sequence in a name, a file's name or an argument reaches a terminal.
load helpers
load faults_helpers

NAME=$'odd\e]0\a\e[2J\xc2\x9b\x9bname'

# stays_text COMMAND...: what it shows on a terminal has the name, and none of its controls.
stays_text() {
	[[ -x terminal ]] || cc -D_GNU_SOURCE "$ROOT/tests/programs/terminal.c" -o terminal
	TERM=dumb ./terminal "$@" </dev/null >shown || true
	equal "$*: $(LC_ALL=C tr -dc '\033\007\233' <shown | wc -c)" "$*: 0"
	contains "$(<shown)" odd
}

@test "terminal: profiles, tables and pictures" {
	printf 'main;%s 100\nmain;b 5\n' "$NAME" >"$NAME"
	printf 'main;%s 900\nmain;b 5\n' "$NAME" >new
	stays_text fg-collapse new
	stays_text fg-collapse new -o /dev/tty
	stays_text fg-collapse --format speedscope new
	stays_text fg-collapse --list-metrics "$NAME"
	for format in text csv json md svg html; do
		stays_text fg-render --format "$format" --title "$NAME" "$NAME"
		stays_text fg-diff --format "$format" "$NAME" new
	done
	stays_text fg-diff --format folded "$NAME" new
	contains "$(fg-collapse new)" "$NAME"
}

@test "terminal: errors and notes" {
	for tool in fg-collapse fg-render fg-diff fg-record; do
		stays_text "$tool" "--$NAME"
		stays_text "$tool" "$NAME" "$NAME"
	done
	printf 'main;a 1\nmain;b 1\n%s\nmain;c 2\n' "$NAME" >flawed
	stays_text fg-collapse --from folded --strict flawed
	stays_text fg-collapse --from "$NAME" flawed
	stays_text fg-render flawed -o "missing/$NAME"
}

@test "terminal: the recorder's samples and counts" {
	need_sampling
	cc -D_GNU_SOURCE -O2 -pthread -I"$ROOT/include" "$ROOT/tests/programs/regions.c" -o "$NAME"
	stays_text fg-record --regions -o - "./$NAME" named "$NAME"
	for format in text csv json; do
		stays_text fg-record --stat --regions --format "$format" "./$NAME" named "$NAME"
	done
}
