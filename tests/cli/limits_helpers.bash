# For inputs that ask too much. Load it after helpers.
# shellcheck disable=SC2154 # bats sets $output and $stderr.

# within MEGABYTES COMMAND...: the timeout only turns a hang into a failure.
within() (
	has_asan || ulimit -v $(($1 * 1024))
	exec timeout 120 "${@:2}"
)

# refused MESSAGE COMMAND...
refused() {
	run -2 --separate-stderr within 1000 "${@:2}"
	contains "$stderr" "$1"
	equal "$output" ""
}

# repeat COUNT TEXT
repeat() {
	lines_of "$1" "$2" | tr -d '\n'
}

# copies DOUBLINGS FILE: compressed members may follow one another.
copies() {
	local i
	for ((i = 0; i < $1; i++)); do
		cat "$2" "$2" >twice && mv twice "$2"
	done
}

# lines_of COUNT LINE
lines_of() {
	head -n "$1" < <(yes "$2")
}
