# For tests in which the machine lets a tool down. Load it after helpers.

# Leaves ./mishaps.so; tests/programs/mishaps.c says what it can do.
build_mishaps() {
	! has_asan || skip 'AddressSanitizer must be loaded first'
	cc -D_GNU_SOURCE -O1 -shared -fPIC "$ROOT/tests/programs/mishaps.c" -o mishaps.so
}

# with_mishap NAME=VALUE COMMAND...
with_mishap() {
	env "$1" LD_PRELOAD="$PWD/mishaps.so" "${@:2}"
}

# Leaves the files old and new, whose every kind of output is larger than 1 KiB.
write_profiles() {
	seq 300 | awk '{ print "main;Iı" $1 % 2 ";function_" $1 * 7919, $1 * 1000.5 }' >old
	seq 300 | awk '{ print "main;Iı" $1 % 2 ";function_" $1 * 7919, $1 * $1 }' >new
}

# may_crash STATUS MESSAGES: libdw and libelf do not survive every failed allocation of their own.
may_crash() {
	[[ -n ${USES_LIBDW:-} && $2 == *'an allocation of a library fails'* ]] &&
		(($1 == 128 + 6 || $1 == 128 + 11))
}

# sweep TRIES COMMAND...: fails so many of its allocations, evenly spread, one in each run. With
# FG_FULL_SWEEP=1 it fails every one. A run gives the usual output, or an error that names memory.
sweep() {
	local count step n status said wrong=0
	with_mishap COUNT_ALLOCATIONS=count "${@:2}" >usual 2>/dev/null
	count=$(<count)
	((count > 0))
	step=$((${FG_FULL_SWEEP:-0} ? 1 : count / $1 + 1))
	for ((n = 1 + step / 2; n <= count; n += step)); do
		status=0
		FAIL_ALLOCATION=$n LD_PRELOAD=$PWD/mishaps.so "${@:2}" >got 2>messages || status=$?
		read -rd '' said <messages || true
		((status == 2)) && [[ $said == *memory* ]] && continue
		((status == 0)) && cmp -s got usual && continue
		may_crash "$status" "$said" && continue
		echo "allocation $n of $count, status $status: ${*:2}: $said" >&2
		wrong=1
	done
	return "$wrong"
}
