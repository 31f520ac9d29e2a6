#!/usr/bin/env bats
# The dollars are awk's, and each test may change its own copy of $PROGRAM.
# shellcheck disable=SC2016,SC2030,SC2031
# Judging rounds, exact counts and stretches, and choosing the culprit, on made-up runs.
load helpers
load diff_helpers

# rounds NAME FACTS FACTOR...: a kept run for each factor, by which all its weights are multiplied.
rounds() {
	local factor round=0
	for factor in "${@:3}"; do
		round=$((round + 1))
		awk -v factor="$factor" -v round=$round -v facts="$2" 'BEGIN {
			printf "# fg-run: round=%d %s elapsed=%.0f cpu=%.0f of=program\n", round, facts, 1.23e9 * factor, 1.23e9 * factor
			printf "# fg: event=cpu-clock samples=%.0f unit=nanoseconds\n", 12300 * factor
			for (i = 1; i <= 4; i++) printf "app;main;f%d %.0f\n", i, 1.23e8 * i * factor }' >"$1-$round"
	done
}

@test "rounds are pairs, so noise that both sides share hides nothing" {
	rounds old '' 1 1.4 0.8 1.2 1.6
	rounds new '' 1.03 1.445 0.823 1.237 1.646
	equal "$(ask 'r["verdict"], round(r["program"]["change_percent"]), r["elapsed"]["status"]' --min-change 2%)" \
		'regression 3 slower'
	equal "$(ask 'r["verdict"], 3 < r["hidden_percent"] < 4')" 'no-regression True'
	contains "$(<result.json)" 'The whole program could be up to 3.'
	sed -i /fg-run/d old-* new-*
	equal "$(ask 'r["verdict"]' --min-change 2%)" inconclusive
}

@test "a slowdown of five times --min-change must not be able to hide" {
	rounds old '' 1 1.4 0.8 1.2 1.6
	rounds new '' 1.3 1.1 1.1 1.2 1.5
	run -3 fg-diff --before old-* --after new-* --require-verdict
	contains "$output" 'could be up to 41.1% slower'
	contains "$output" '--together removes most of it'
	run -0 fg-diff --before old-* --after new-* --require-verdict --min-change 10%
}

@test "one round that a neighbour spoiled does not hide a slowdown" {
	rounds old '' 1 1 1 1 1 1 1 1 3
	rounds new '' 1.1 1.11 1.09 1.1 1.1 1.11 1.09 1.1 1.1
	equal "$(ask 'r["verdict"]')" regression
}

@test "added waiting fails the gate, and more memory only on request" {
	rounds old peak_memory=10000000 1 1.01 0.99 1 1
	rounds new peak_memory=20000000 1 1 1.01 1 0.99
	run -0 fg-diff --before old-* --after new-* --fail-on-regression
	contains "$output" 'Peak memory: +100.0%'
	run -1 fg-diff --before old-* --after new-* --fail-on-memory
	sed -i 's/elapsed=1/elapsed=2/' new-*
	equal "$(ask 'r["summary"]')" \
		'Regression: the program takes longer (+81.3%, +1 s). It waits more; --wall names the wait.'
	equal "$(ask 'r["verdict"], r["elapsed"]' --focus f4)" 'no-regression None'
}

@test "one run a side decides exact counts" {
	printf 'events: Ir\nfl=a.c\nfn=parse\n1 %s\nfn=draw\n2 5000\n' 1000 >old-1
	sed 's/^1 1000/1 1550/' old-1 >new-1
	equal "$(ask 'r["verdict"], slower, r["regressions"][0]["change_percent"], r["warnings"]')" "regression ['parse'] 55 []"
	fg-collapse old-1 -o baseline
	run -0 fg-diff baseline old-1 --require-verdict --fail-on-regression
	run -1 fg-diff baseline new-1 --fail-on-regression
}

@test "a library function's growth is charged to the code that calls it more" {
	PROGRAM+='|app;main;load;parse 100|app;main;load;parse;std::free 150|app;main;draw;std::free 150'
	runs old 5
	runs new 5 'if (/parse;std/) $2 *= 3'
	equal "$(ask 'slower, [f["status"] for f in r["changes"] if f["name"] == "std::free"]')" "['parse'] ['with-caller']"
}

@test "a library function that grew under many callers keeps the blame" {
	PROGRAM+=$(seq 10 | awk '{ printf "|app;main;calm%d 400|app;main;calm%d;std::free 20", $1, $1 }')
	runs old 5
	runs new 5 'if (/free/) $2 *= 2'
	equal "$(ask slower)" "['std::free']"
}

@test "a function that grew far more than the program has not grown with it" {
	PROGRAM+='|app;main;rare 3'
	runs old 5
	runs new 5 '$2 *= /rare/ ? 3 : 1.24'
	equal "$(ask '{f["name"]: f["status"] for f in r["changes"]}["rare"] != "with-program", r["changes"][1]["status"]')" \
		'True with-program'
}

@test "changes and intervals are in percent, and rows within the noise are left out" {
	runs old 5
	runs new 5 'if (/hash/) $2 *= 2'
	run -0 fg-diff --before old-* --after new-* --format text
	finds -E 'self \+[0-9.]+% \(95% interval \+[0-9.]+% to \+[0-9.]+%\), [0-9]+ → [0-9]+ samples' <<<"$output"
	contains "$output" 'both sides are taken to do the same work'
	lacks "$output" unclear
	run -0 fg-diff --before old-* --after new-* --format text --top 5
	contains "$output" unclear
}

@test "profiles of a harness get no verdict, unless their work is said to be the same" {
	PROGRAM='app;testing.(*B).runN;BenchmarkX;build 100|app;testing.(*B).runN;BenchmarkX;print 900|app;idle 1'
	runs old 5
	runs new 5 'if (/build/) $2 = 845; if (/print/) $2 = 155'
	equal "$(ask 'r["verdict"], slower')" 'inconclusive []'
	contains "$(<result.json)" 'runs of a benchmark harness'
	equal "$(ask 'r["verdict"], slower' --same-work)" "regression ['build']"
}

@test "two stretches of one recording are compared, at the same length" {
	awk 'BEGIN { for (i = 0; i < 3000; i++)
		printf "app 1/1 [000] %.3f: 1000000 cpu-clock:\n\t1 %s (/app)\n\t2 main (/app)\n\n", 100 + i / 1000, i < 1000 || i % 2 ? "idle" : "serve" }' >app.perf
	equal "$(fg-diff app.perf --before-time 0,0.5 --after-time 1,2 --no-header -q)" \
		$'app;main;idle 1000000000 500000000\napp;main;serve 0 500000000'
	run -2 fg-diff app.perf --before-time 0,1 --after-time 9,
	contains "$output" '--after-time: '
	run -2 fg-diff app.perf --before-time 0,1
}

@test "flags that contradict each other are refused" {
	for flags in '--repeat 3 --max-time 5' '--together --wall' '--per x --regions' '--max-time 0' '--per ('; do
		# shellcheck disable=SC2086
		run -2 fg-diff --run 'touch ran' true $flags
	done
	[[ ! -e ran ]]
	runs old 1
	for flag in --together --fail-on-memory --regions; do
		run -2 fg-diff old-1 old-1 "$flag"
		contains "$output" "$flag"
	done
}

@test "rare stalls are not trimmed away, and a cold first run does not change the amounts" {
	rounds old '' 1 1 1 1 1 1 1 1 1 1 1 1 1 1
	rounds new '' 1 1 1 9 1 1 1 1 1 9 1 1 1 1
	equal "$(ask 'r["verdict"], r["hidden_percent"] > 100')" 'inconclusive True'
	rounds old '' 4 1 1 1 1 1 1 1 1 1 1 1 1 1
	rounds new '' 1.1 1.1 1.1 1.1 1.1 1.1 1.1 1.1 1.1 1.1 1.1 1.1 1.1 1.1
	equal "$(ask 'r["summary"]')" 'Regression: the whole program is slower (+10.0%, +123 ms), and no one function stands out.'
}

@test "runs of two experiments are no pairs, but their elapsed times are still compared" {
	rounds old experiment=1 1 1.01 0.99 1 1
	rounds new experiment=2 1 1 1.01 1 0.99
	sed -i 's/elapsed=1/elapsed=2/' new-*
	run -1 fg-diff --before old-* --after new-* --fail-on-regression
	contains "$output" 'the program takes longer'
	lacks "$output" 'in turns'
}

@test "on one CPU, waiting that may have grown is no pass" {
	rounds old together=1 1 1 1 1 1
	rounds new together=1 1 1 1 1 1
	equal "$(ask 'r["summary"][-12:]')" 'in CPU time.'
	sed -i 's/elapsed=1/elapsed=3/' new-2 new-4
	equal "$(ask 'r["verdict"]')" inconclusive
}

@test "a library that calls a slower function back passes no blame to its own caller" {
	PROGRAM+=$(seq 6 | awk '{ printf "|app;main;load;std::sort;compare;key%d 30|app;main;draw;compare;key%d 40", $1, $1 }')
	runs old 5
	runs new 5 'if (/compare/) $2 *= 2'
	equal "$(ask '[name for name in slower if "key" not in name]')" "['compare']"
}

@test "a caller in which a library's change is lost does not take the blame" {
	PROGRAM+='|app;main;std::sort 100|app;main;core::Engine::step 100'
	runs old 5
	runs new 5 'if (/std::sort|Engine/) $2 *= 1.7'
	equal "$(ask 'sorted(slower)')" "['core::Engine::step', 'std::sort']"
}

@test "the function with nearly all of a benchmark's growth is its culprit, however its callers changed" {
	local round side cost callers
	for round in 1 2 3 4 5; do
		for side in old new; do
			cost=$((1000 + 9 * round)) callers=compiled
			[[ $side == old ]] || cost=$((2 * cost - round)) callers=Interpreter
			printf '%s\n' "# fg-run: round=$round of=program" \
				"# fg-run: cost=$cost samples=2000 of=[region: b]" '# fg: unit=nanoseconds' >"$side-$round"
			printf "[region: b];[benchmark: b];$callers;%s\n" "price $((cost * 85 / 100))" \
				"pack $((cost * 8 / 100))" "order $((cost * 7 / 100))" >>"$side-$round"
		done
	done
	equal "$(ask slower)" "['price']"
}

@test "a harness's small calls of a library do not put the benchmark's root before its culprit" {
	local round side cost
	for round in 1 2 3 4 5; do
		for side in old new; do
			cost=$((1000 + 9 * round))
			[[ $side == old ]] || cost=$((2 * cost - round))
			printf '%s\n' "# fg-run: round=$round of=program" \
				"# fg-run: cost=$cost samples=20000 of=[region: b]" '# fg: unit=nanoseconds' >"$side-$round"
			printf '[region: b];[benchmark: b];%s\n' "order;price $((cost - 200 - cost * cost / 40000))" 'order;'{pack,ship,wrap,weigh}' 50' \
				"java.util.Formatter.format $((cost * cost / 40000))" >>"$side-$round"
		done
	done
	equal "$(ask 'slower[0]')" price
}
