# For the recorder's tests. Load it after helpers.

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	local said
	said=$(fg-record -o /dev/null true 2>&1) || case $said in
	*seccomp* | *paranoid* | *'no perf_event_open'*) skip "${said%%$'\n'*}" ;;
	esac
}

# build SOURCE [FLAGS...]: compiles ./app, optimised and without frame pointers.
build() {
	cc -O2 -fomit-frame-pointer -pthread "$ROOT/$1" "${@:2}" -o app
}

# record ARGUMENTS...: leaves the files stream, summary and folded.
record() {
	fg-record "$@" >stream 2>summary
	fg-collapse stream >folded
}

# share_is PATTERN LOW HIGH: checks the percentage of the weight whose stack matches.
share_is() {
	awk -v pattern="$1" -v low="$2" -v high="$3" '
		!/^# / { all += $NF; if ($0 ~ pattern) part += $NF }
		END { share = 100 * part / all; print pattern, share; exit share < low || share > high }
	' folded
}

split_is_right() {
	share_is '_start;.*main;middle_a;leaf_50' 44 56
	share_is '_start;.*main;middle_a;leaf_30' 24 36
	share_is '_start;.*main;middle_b;leaf_20' 14 26
	share_is truncated 0 1
}

await_samples() {
	for _ in {1..600}; do
		grep -qs leaf_50 "$1" && return
		sleep 0.05
	done
	return 1
}
