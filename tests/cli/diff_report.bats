#!/usr/bin/env bats
# A folder of --report holds the old report or the new one, whatever happens on the way.
load helpers
load faults_helpers

# Leaves a report in both ./earlier and ./out, and in ./later the one that `fg-diff old new` gives.
# The two differ in every file that can, and the later one has a hint.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	printf 'main;load;read 2000\nmain;load 1\nmain;work;hash 3000\n' >old
	printf 'main;load;read 9000\nmain;load 1\nmain;work;digest 3000\n' >new
	mkdir earlier later
	echo precious | tee earlier/mine >later/mine
	fg-diff new old --report earlier >/dev/null
	fg-diff old new --report later >usual
	cp -r earlier out
}

@test "a comparison that fails leaves the earlier report, and says so" {
	run -2 fg-diff old missing --report out
	contains "$output" 'out still holds an earlier report'
	diff -r earlier out
	fg-diff old new --report out
	diff -r later out
}

@test "a file of the earlier report can be an input" {
	fg-render old -o out/diff.svg
	fg-diff out/diff.svg new --report out
	cmp later/changes.csv out/changes.csv
}

@test "a full disk at any file leaves the earlier report" {
	[[ -w /dev/full ]] || skip 'there is no /dev/full'
	local file
	for file in diff.html result.json index.html; do
		ln -sf /dev/full "out/$file"
		run -2 fg-diff old new --report out
		contains "$output" "$file: No space left"
		cp --remove-destination "earlier/$file" out
		diff -r earlier out
	done
}

@test "a kill during any write leaves the earlier report" {
	build_mishaps
	local write
	for write in {1..10}; do
		run -137 with_mishap KILL_AT_WRITE="$write" fg-diff old new --report out
		diff -r earlier out
	done
}

@test "a failed allocation leaves the earlier report, or does no harm" {
	skip_under_coverage 'does not check its allocations'
	build_mishaps
	local count n
	cp -r earlier counted
	with_mishap COUNT_ALLOCATIONS=count fg-diff old new --report counted >/dev/null
	count=$(<count)
	((count > 0))
	for ((n = 1; n <= count; n += ${FG_FULL_SWEEP:-0} ? 1 : count / 25 + 1)); do
		echo "allocation $n of $count"
		run with_mishap FAIL_ALLOCATION="$n" fg-diff old new --report out
		if ((status == 0)); then
			equal "$output" "$(<usual)"
			diff -r later out
			cp earlier/* out
		else
			equal "$status" 2
			contains "$output" memory
			diff -r earlier out
		fi
	done
}

@test "the report is written even if nobody reads the output" {
	seq 20000 | awk '{ print "main;a_function_with_a_long_name_" $1, $1 }' >wide
	fg-diff wide wide --format folded --report out | true
	equal "$(grep -c long_name out/diff.folded)" 20000
}
