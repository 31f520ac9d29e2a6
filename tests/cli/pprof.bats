#!/usr/bin/env bats
# The pprof readers and the exports, against `go tool pprof`.
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers

SAMPLES=$ROOT/samples/formats/pprof

# go_folded UNIT ARGUMENT...: the stacks that `go tool pprof` sees, as sorted folded text.
go_folded() {
	go tool pprof -symbolize=none -traces -unit="$1" "${@:2}" | awk '
		/^-----------\+/ { if (weight) sum[stack] += weight; stack = weight = ""; on = 1; next }
		!on || (stack == "" && $1 ~ /:$/) { next }
		stack == "" { weight = $1 + 0; sub(/^ *[^ ]+/, "") }
		{ sub(/^ +/, ""); sub(/ \(inline\)$/, ""); gsub(/;/, ":") }
		{ stack = stack == "" ? $0 : $0 ";" stack }
		END { for (stack in sum) printf "%s %.0f\n", stack, sum[stack] }' | LC_ALL=C sort
}

@test "Go's and pprof-rs's profiles have the stacks that go tool pprof sees" {
	need go
	equal "$(fg-collapse --no-header "$SAMPLES/cpu.pb.gz")" "$(go_folded ns "$SAMPLES/cpu.pb.gz")"
	equal "$(fg-collapse --no-header "$SAMPLES/rust.pb")" "$(go_folded ns "$SAMPLES/rust.pb")"
	equal "$(fg-collapse --no-header --metric alloc_space "$SAMPLES/heap.pb.gz")" \
		"$(go_folded B -sample_index=alloc_space "$SAMPLES/heap.pb.gz")"
}

@test "go tool pprof reads the export to the same stacks" {
	need go
	printf '# fg: unit=nanoseconds\nmain;f<int>(x) 7\nmain;f<int>(x);read_[k] 5\nmain;g 1\n' >in
	fg-collapse in -o out.pb.gz
	equal "$(go_folded ns out.pb.gz)" "$(fg-collapse --no-header in)"
}

@test "go tool pprof's -diff_base is two columns, and its -base is refused" {
	need go
	echo 'a;b 5' | fg-collapse -o old.pprof
	printf 'a;b 3\na;c 1\n' | fg-collapse -o new.pprof
	go tool pprof -proto -diff_base old.pprof new.pprof >both
	equal "$(fg-collapse --no-header both)" $'a;b 5 3\na;c 0 1'
	go tool pprof -proto -base old.pprof new.pprof >net
	run -2 fg-collapse net
	contains "$output" "negative values"
}

@test "the pprof export reads back the same, and equal profiles give equal bytes" {
	fg-collapse --all --header "$ROOT/samples/formats/perf-script/shop.txt" -o shop
	fg-collapse shop -o shop.pb.gz
	fg-collapse shop.pb.gz | cmp - shop
	(head -1 shop && tail -n +2 shop | sort -r) | fg-collapse --format pprof | cmp - shop.pb.gz
	equal "$(printf 'a 0 2\na;b 5 3\n' | fg-collapse --format pprof | fg-collapse)" \
		$'a 0 2\na;b 5 3'
}

@test "fractional times become nanoseconds, and other fractions are rounded with a note" {
	printf '# fg: unit=milliseconds\na 1.25\n' | fg-collapse -o time.pprof
	equal "$(fg-collapse time.pprof)" $'# fg: unit=nanoseconds\na 1250000'
	printf '%s 0.4\n' a b c d e >in
	run -0 fg-collapse in -o counts.pprof
	contains "$output" "rounded 5 weights"
	equal "$(fg-collapse counts.pprof | folded_total)" 2
	run -2 fg-collapse -o large.pprof <<<"a 9223372036854775808"
	contains "$output" "2^63"
}

@test "pprof is not written to a terminal" {
	need script
	echo 'a 1' >in
	run -2 script -qec 'fg-collapse --format pprof in' /dev/null
	contains "$output" "add -o FILE.pb.gz"
}

@test "the speedscope export is JSON whatever the names hold" {
	need node
	printf '# fg: unit=bytes\nmain;"\\\377 1.5 4\nmain 2 0\n' | fg-collapse -o out.speedscope.json
	run -0 node -e '
		const { shared, profiles } = JSON.parse(fs.readFileSync("out.speedscope.json"));
		for (const { name, unit, samples, weights } of profiles)
			console.log(name, unit, samples.map((stack, i) =>
				stack.map((n) => shared.frames[n].name).join(";") + " " + weights[i]).join())'
	equal "$output" $'before bytes main 2,main;"\\\357\277\275 1.5\nafter bytes main 0,main;"\\\357\277\275 4'
}

@test "labels become roots and filters, in the binary form and in the text" {
	local file
	for file in "$SAMPLES/cpu.pb.gz" "$SAMPLES-raw/cpu.txt"; do
		run -0 fg-collapse --no-header --label-root worker --label 'worker=^b' "$file"
		equal "$(cut -d';' -f1 <<<"$output" | uniq)" b
		run -2 fg-collapse --label wroker=b "$file"
		contains "$output" "no sample has the label wroker; the labels are worker"
	done
	run -0 --separate-stderr fg-collapse --no-header --label-root bytes \
		--label 'bytes=^1048576$' "$SAMPLES/heap.pb.gz"
	equal "$(cut -d';' -f1 <<<"$output" | uniq)" 1048576
}

# What go tool pprof says of each line of source, and of each mapping that has a file.
go_lines() {
	go tool pprof -symbolize=none -top -lines -nodefraction=0 -unit=ns "$1" | sed -n '/flat%/,$p' | sort
	go tool pprof -symbolize=none -raw "$1" | awk '$NF ~ /^\[FN/ && NF > 3 { print $3, $4 }' | sed -n 1p
}

@test "pprof to pprof keeps functions, files, lines, inlined calls and the mapping" {
	need go
	fg-collapse "$SAMPLES/cpu.pb.gz" -o out.pb.gz
	equal "$(go_lines out.pb.gz)" "$(go_lines "$SAMPLES/cpu.pb.gz")"
	fg-collapse out.pb.gz | cmp - "$SAMPLES/cpu.pb.gz.folded"
	equal "$(fg-collapse --lines out.pb.gz)" "$(fg-collapse --lines "$SAMPLES/cpu.pb.gz")"
	fg-collapse --format pprof out.pb.gz | cmp - out.pb.gz
}

@test "a name's file and line become fields of both exports, and read back as the name" {
	need go
	printf '%s\n' 'def parse():' '    first()' '    second()' >lexer.py
	printf '%s\n' 'main:m.c:9;parse (lexer.py:2) 5' 'main:m.c:9;parse (lexer.py:3) 7' >in
	fg-collapse in -o out.pb.gz
	go tool pprof -list '^parse$' out.pb.gz | finds -E '^ +7 +7 +3: +second'
	fg-collapse in -o out.json
	contains "$(<out.json)" '"name":"parse (lexer.py:3)","file":"lexer.py","module":"","line":3'
	for file in out.pb.gz out.json; do
		fg-collapse --lines "$file" | cmp - in
	done
}

@test "a name that only looks as if it had a file stays whole in both exports" {
	printf '%s 1\n' 'GET /users' 'dial:10.0.0.1:80' 'f<N - 1>' 'load - config' 'load - data' >in
	[[ $(fg-collapse --format speedscope in) != *'"file"'* ]]
	need go
	fg-collapse in -o out.pb.gz
	equal "$(go tool pprof -top out.pb.gz | sed -n 's/^ *1 .*% *\(.*\)/\1 1/p' | LC_ALL=C sort)" "$(<in)"
}

@test "a build id is unknown where two builds had one path" {
	need go
	stream() {
		printf '# fg: recording=1 event=cpu-clock unit=nanoseconds\n'
		printf 'app 1/1 1.000000: 5 cpu-clock:\n\t1 main (/my opt/app)\n\n'
		printf '# fg: build_id=%s module=/my opt/app\n' "$1"
		printf '# fg: end=recording samples=1 unit=nanoseconds\n'
	}
	stream abc123 | fg-collapse -o one.pb.gz
	contains "$(go tool pprof -raw one.pb.gz)" '/my opt/app abc123'
	(stream abc123 && stream def456) | fg-collapse -o two.pb.gz
	contains "$(go tool pprof -raw two.pb.gz)" '/my opt/app  ['
}

@test "an export keeps the lines of a function whose name gives another" {
	cat >in.json <<-'END'
		{"shared": {"frames": [{"name": "f (a.js:3)"}, {"name": "f (a.js:3)", "line": 3},
		  {"name": "f (a.js:3)", "line": 4}, {"name": "f (a.js:3)", "line": 5}]},
		 "profiles": [{"samples": [[0], [1], [2], [3]], "weights": [1, 2, 4, 8]}]}
	END
	fg-collapse in.json -o out.pb.gz
	fg-collapse --format pprof out.pb.gz | cmp - out.pb.gz
	need go
	equal "$(go tool pprof -top -lines out.pb.gz | awk '/a.js/ { print $1, $NF }' | xargs)" \
		'8 a.js:5 4 a.js:4 3 a.js:3'
}
