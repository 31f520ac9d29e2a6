#!/usr/bin/env bats
# Modules and kinds, through folded text and through comparisons.
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers

DEMO=$ROOT/samples/profiles/demo.txt.gz

# recording COMMAND 'WEIGHT FUNCTION@MODULE...'...: perf script text. Stacks are given root first.
recording() {
	printf '%s\n' "${@:2}" | awk -v command="$1" '{
		printf "%s 1/1 %d.000000: %d cpu-clock:\n", command, NR, $1
		for (i = NF; i > 1; i--) {
			split($i, part, "@")
			printf "\t%x %s (/opt/%s)\n", i, part[1], part[2]
		}
		print ""
	}'
}

# `init` lies in two libraries: under different callers, and twice in the very same stack.
namesakes() {
	recording app '1 main@app parse@app init@liba.so' '2 main@app draw@app init@libb.so' \
		'4 main@app init@liba.so' '8 main@app init@libb.so' '16 main@app idle@app'
}

# Prints MODULE=SELF, or MODULE=BEFORE,AFTER, for each module that has self weight.
by_module() {
	fg-render -q --by module --format csv "$@" | awk -F, '
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
		{ self = "self" in column ? $column["self"] : $column["self_before"] "," $column["self_after"] }
		self ~ /[1-9]/ { print $column["name"] "=" self }' | LC_ALL=C sort | xargs
}

@test "a recording draws the same bytes with and without fg-collapse" {
	fg-render <"$DEMO" >direct.svg
	fg-collapse "$DEMO" | fg-render | cmp - direct.svg
	contains "$(fg-collapse "$DEMO" | by_module)" libm.so.6=
}

@test "every sample whose folded text has a comment gives the same table from that text" {
	local folded count=0
	while read -r folded; do
		equal "$(fg-render -q --format csv <"$folded")" "$(fg-render -q --format csv <"${folded%.folded}")"
		count=$((count + 1))
	done < <(grep -rl --include='*.folded' '^# fg:.* dso=' "$ROOT/samples/formats")
	((count > 10))
}

@test "the field has no letters, and plain perf script text gets none" {
	namesakes >in
	fg-collapse --header in | finds -E '^# fg: event=cpu-clock samples=5 dso=[0-9^]+ unit=nanoseconds$'
	lacks "$(fg-collapse in)" '#'
}

@test "one name in two modules stays apart when lines are dropped or sorted" {
	namesakes | fg-collapse --header >all
	equal "$(grep -c ';main;init ' all)" 1
	equal "$(by_module all)" 'app=16 liba.so=5 libb.so=10'
	equal "$(grep -v parse all | by_module)" 'app=16 liba.so=4 libb.so=10'
	equal "$(sort -r all | by_module)" 'app=16 liba.so=5 libb.so=10'
}

@test "an edit leaves unknown only what the comment can no longer tell" {
	namesakes | fg-collapse --header >all
	equal "$(sed 's/idle/rest/' all | by_module)" '[unknown]=16 liba.so=5 libb.so=10'
	equal "$(sed 's/^app;//' all | by_module)" '[unknown]=12 app=16 liba.so=1 libb.so=2'
	equal "$(sed 's/ 12$/ 13/' all | by_module)" '[unknown]=13 app=16 liba.so=1 libb.so=2'
	run -0 --separate-stderr fg-collapse <(sed 's/dso=1^31/dso=1^32/' all)
	contains "$stderr" "line 1: the comment's dso= field is damaged"
	equal "$output" "$(without_dso <all)"
}

@test "concatenated files keep their own modules" {
	recording one '1 main@one' '2 main@one read@libc.so' | fg-collapse --header >a
	recording two '4 main@two' '8 main@two read@libc.so' | fg-collapse --header >b
	equal "$(cat a b | by_module)" 'libc.so=10 one=1 two=4'
	equal "$(cat a b | grep -v 'one.*read' | by_module)" 'libc.so=8 one=1 two=4'
	equal "$(sort a b | by_module)" '[unknown]=5 libc.so=10'
	equal "$(echo 'other;main 32' | cat a - | by_module)" '[unknown]=32 libc.so=2 one=1'
}

@test "a sum of recordings has the same bytes in any order and grouping" {
	namesakes >a
	recording app '3 main@app init@liba.so' '5 main@app parse@app init@libc.so' >b
	recording app '7 main@new idle@new' >c
	fg-collapse --header a b c >whole
	fg-collapse --header c a | fg-collapse --header b - | cmp - whole
	for i in b c a; do fg-collapse --header "$i"; done | fg-collapse | cmp - whole
}

@test "both exports bring modules and kinds back" {
	fg-collapse "$DEMO" >whole
	for format in pprof speedscope; do
		fg-collapse --format "$format" "$DEMO" | fg-collapse | cmp - whole
	done
}

@test "a comparison follows a renamed executable and a library's new version" {
	recording app '10 main@old' '1 main@old gone@old' '20 main@old inflate@libz.so.1' \
		'2 main@old init@liba.so' '3 main@old init@libb.so' >before
	recording app '11 main@new' '40 main@new inflate@libz.so.2' \
		'4 main@new init@liba.so' '5 main@new init@libb.so' >after
	local expected='liba.so=2,4 libb.so=3,5 libz.so.2=20,40 new=11,11'
	fg-diff --header before after >pair
	equal "$(by_module pair)" "$expected"
	equal "$(by_module --exact pair)" "$expected"
	fg-diff before after -o pair.svg
	equal "$(by_module pair.svg)" "$expected"
	equal "$(fg-diff -q --format json before after)" \
		"$(fg-diff -q --format json <(fg-collapse --header before | without_dso) \
			<(fg-collapse --header after | without_dso))"
}

@test "a library that is gone is not taken for a new one that shares a small function's name" {
	recording app '70 main@app decode@libjpeg.so' '1 main@app init@libjpeg.so' >before
	recording app '4 main@app log@liblog.so' '1 main@app init@liblog.so' >after
	equal "$(fg-diff --header before after | by_module)" 'libjpeg.so=70,0 liblog.so=1,5'
}

@test "a function that moved to a library, or a side without modules, still matches" {
	recording app '10 main@app' '20 main@app hash@app' >before
	recording app '10 main@app' '30 main@app hash@libhash.so' >after
	equal "$(fg-diff --header before after | by_module)" 'app=10,10 libhash.so=20,30'
	fg-collapse before >bare
	equal "$(fg-diff -q --header bare after | by_module)" '[unknown]=30,40'
}
