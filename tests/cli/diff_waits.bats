#!/usr/bin/env bats
# Comparing runs of `fg-record --wall`, written here as folded text.
load helpers
load diff_helpers

# wall_runs NAME SAMPLES MILLISECONDS...: one run for each wait, beside so many CPU samples.
wall_runs() {
	local wait run=0
	rm -f "$1"-*
	for wait in "${@:3}"; do
		run=$((run + 1))
		{
			echo "# fg: event=${EVENT:-wall-clock} samples=$(($2 + run + 1)) unit=nanoseconds"
			echo "app;main;work $((($2 + run) * 1003009))"
			echo "app;main;fetch;[blocked] $((wait * 1000000 + run * 7919))"
		} >"$1-$run"
	done
}

verdict() {
	ask '" ".join([r["verdict"]] + slower)' "$@"
}

@test "one steady wait that triples is a regression" {
	wall_runs old 0 100 101 100 102 100
	wall_runs new 0 300 300 301 300 303
	equal "$(verdict)" 'regression fetch'
	run -1 fg-diff --before old-* --after new-* --fail-on-regression
}

@test "one steady wait that stays is evidence of no regression" {
	wall_runs old 0 100 101 100 102 100
	wall_runs new 0 101 103 102 102 104
	equal "$(verdict)" no-regression
}

@test "a long wait does not hide a function that got slower" {
	wall_runs old 100 9000 9001 9000 9002 9000
	wall_runs new 200 9000 9001 9000 9002 9000
	equal "$(verdict)" 'regression work'
}

@test "a wait that comes in some runs only is not blamed" {
	wall_runs old 50 100 100 100 100 100
	wall_runs new 50 100 300 300 100 300
	equal "$(verdict)" inconclusive
}

@test "one run a side blames no wait, but still finds a huge change" {
	wall_runs old 500 300
	wall_runs new 500 900
	equal "$(verdict)" inconclusive
	wall_runs new 500 90000
	equal "$(verdict)" regression
	wall_runs new 1500 300
	equal "$(verdict)" 'regression work'
}

@test "waits are counted as samples under another event, or with --period" {
	wall_runs old 0 100 101 100 102 100
	wall_runs new 0 300 300 301 300 303
	equal "$(verdict --period 200000000)" inconclusive
	EVENT=cpu-clock wall_runs old 0 100 101 100 102 100
	EVENT=cpu-clock wall_runs new 0 130 130 131 130 133
	equal "$(verdict)" inconclusive
}
