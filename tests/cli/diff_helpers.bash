# Made-up runs with known changes. The noise is seeded, so every test sees the same numbers.

PROGRAM='app;main;load;read 200|app;main;load;decode 300|app;main;work;hash 150|app;main;work;sort 250
app;main;work;fold 120|app;main;draw 400|app;main;draw;fill 180|app;main;idle 1'

# runs NAME COUNT [AWK]: writes NAME-1 and so on. AWK may change $1, the stack, and $2, its mean.
# Each weight gets counting noise, and each run a drift of a few percent.
runs() {
	local run
	for ((run = 1; run <= $2; run++)); do
		tr '|' '\n' <<<"$PROGRAM" | awk -v seed="$(cksum <<<"$1 $run" | cut -d' ' -f1)" '
			function noise(  sum, i) {
				for (i = 0; i < 12; i++) sum += (seed = seed * 16807 % 2147483647) / 2147483647
				return sum - 6
			}
			BEGIN { drift = 1 + 0.03 * noise() }
			{ '"${3:-}"' }
			$2 > 0 { printf "%s %.0f\n", $1, $2 < 3 ? $2 : $2 * drift + sqrt($2) * noise() }' >"$1-$run"
	done
}

# tell EXPRESSION ARGUMENT...: runs fg-diff, and prints a Python expression of the JSON. In it `r` is
# the result, `slower` has the names of its regressions, and `b` its benchmarks by name.
tell() {
	fg-diff --format json "${@:2}" >result.json || return
	python3 -c 'import json, sys
r = json.load(open("result.json"))
slower = [f["name"] for f in r["regressions"]]
b = {row["name"]: row for row in r["benchmarks"]}
print(*eval(sys.argv[1] + ","))' "$1"
}

# ask EXPRESSION [OPTION...]: the same for old-* against new-*.
ask() {
	tell "$1" --before old-* --after new-* "${@:2}"
}
