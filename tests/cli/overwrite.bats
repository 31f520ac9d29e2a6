#!/usr/bin/env bats
# No tool writes over a file that it, or the command that it runs, reads.
load helpers
load faults_helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	printf 'main;parse 2\nmain;draw 1\n' >a
	echo 'main;parse 5' >b
}

# refused FILE COMMAND: the shell command fails, says why, and leaves the file as it was.
refused() {
	cp "$1" intact
	run -2 bash -c "$2"
	contains "$output" 'would overwrite'
	cmp "$1" intact
}

# bats test_tags=slow
@test "an input is found under any name, link or descriptor" {
	ln -s a soft
	ln a hard
	for tool in fg-render 'fg-diff b' 'fg-collapse --format speedscope' 'fg-collapse --list-metrics'; do
		for route in 'a -o a' 'a -o ./soft' 'soft -o a' 'a -o hard' '- -o a <a' 'a >>a' \
			'/dev/stdin -o a <a' '/dev/fd/7 -o a 7<a' 'a -o /dev/fd/7 7>>a' \
			'a -o /dev/stdout >>hard' '- -o /dev/stdin <>a'; do
			refused a "$tool $route"
		done
	done
	refused a 'fg-render -o a <a'
	refused a 'fg-diff --before b a --after b b -o a'
	refused a 'fg-diff --before b --after b soft -o a'
}

@test "a profile that may be behind a pipe is not replaced by another kind of file" {
	gzip -k a
	cp "$ROOT/tests/stored/recording-v1.perf" recording
	refused a 'cat a | fg-render -o a'
	refused a 'fg-collapse a | fg-render --format text -o a'
	refused a.gz 'zcat a.gz | fg-render -o a.gz'
	refused a 'cat a | fg-collapse --format pprof -o a'
	refused a 'fg-diff <(cat a) b -o a'
	refused recording 'cat recording | fg-collapse -o recording'
	refused recording 'cat recording | fg-collapse --list-metrics -o recording'
	refused recording 'cat recording | fg-diff - recording -o recording'
}

# bats test_tags=slow
@test "a pipeline can be run again" {
	cp "$ROOT/tests/stored/recording-v1.perf" recording
	for command in 'fg-render --format '{svg,png,html,text,csv,json,md} 'fg-render --no-data' \
		'fg-collapse --format '{folded,pprof,speedscope} 'fg-collapse --list-metrics' \
		'fg-diff - recording --format '{folded,svg,text,csv,json,md,junit}; do
		echo 'no profile' >out
		for _ in 1 2; do
			# shellcheck disable=SC2086
			fg-collapse recording | $command -o out
		done
	done
}

@test "a file that is read beside the profile is an input too" {
	fg-render --cp a >picture
	printf 'main\thref=x\n' >links
	for tool in 'fg-render a' 'fg-diff --format svg a b'; do
		refused palette.map "$tool --cp -o palette.map"
		refused links "$tool --nameattr links -o links"
	done
	cp "$ROOT/samples/formats/firefox/samply.json" .
	echo '{"string_table": [], "data": []}' >samply.syms.json
	for tool in fg-collapse fg-render 'fg-diff samply.json'; do
		refused samply.syms.json "$tool samply.json -o samply.syms.json"
	done
	cp "$BASH" app
	refused app 'fg-render a -o app'
}

@test "any other file is replaced, and a device may be both input and output" {
	fg-render a -o b
	grep -q '<svg' b
	run -2 fg-collapse -o /dev/null </dev/null
	lacks "$output" overwrite
}

@test "a running total may be replaced by a sum that loses nothing" {
	cp a total
	# shellcheck disable=SC2094
	fg-collapse --all b - -o total <total
	equal "$(<total)" $'main;draw 1\nmain;parse 7'
	printf '# fg: cut=yes skipped=3 unit=bytes\r\n\r\nmain 1\r\n' >marked
	fg-collapse marked marked -o marked
	contains "$(<marked)" cut=yes
	cp "$ROOT/tests/stored/recording-v1.perf" recording
	fg-collapse recording -o sum.pb.gz
	fg-collapse sum.pb.gz recording -o sum.pb.gz
	equal "$(fg-collapse sum.pb.gz)" "$(fg-collapse recording recording)"
	fg-collapse a -o sum.json
	fg-collapse sum.json b -o sum.json
	equal "$(fg-collapse --no-header sum.json)" "$(<total)"
}

@test "a sum that would lose something is refused" {
	for flags in '--focus parse' '--hide draw' '--rename a=b' --stable-names --by-file '--format pprof'; do
		refused a "fg-collapse $flags a b -o a"
	done
	refused a 'fg-collapse a b >>a'
	refused a '{ read -r; fg-collapse - b -o a; } <a'
	for line in 'no count here' '# a remark'; do
		{ cat a && echo "$line"; } >noted
		refused noted 'fg-collapse noted b -o noted'
	done
	fg-collapse --header a -o stated
	refused stated 'fg-collapse --no-header stated b -o stated'
	cp "$ROOT"/tests/stored/{recording-v1.perf,picture-v1.svg} .
	cp "$ROOT/samples/formats/firefox/samply.json" .
	for file in recording-v1.perf picture-v1.svg samply.json; do
		refused "$file" "fg-collapse $file -o $file"
	done
	fg-collapse recording-v1.perf -o modules.pb.gz
	refused modules.pb.gz 'fg-collapse modules.pb.gz b -o modules.pb.gz'
}

@test "a file that the command names is refused before it runs" {
	cp a 'my data'
	for tool in fg-record 'fg-record --stat'; do
		for command in 'cat a' 'cat ./a' 'cat <a' 'touch ran --input=a' 'touch -ra ran' \
			'sh -c "touch ran;cat<a|wc"' 'env IN=b:a touch ran'; do
			refused a "$tool -o a $command"
		done
		refused 'my data' "$tool -o 'my data' sh -c 'cat \"my data\"'"
		refused a "$tool cat a >>a"
	done
	refused a "fg-diff --run 'touch ran' 'wc a' -o a"
	cp a app.py
	refused app.py 'fg-record -o app.py python3 -m app'
	cp "$ROOT/tests/stored/recording-v1.perf" out.partial
	refused out.partial 'fg-record -o out fg-collapse out.partial'
	cp a out.partial
	refused out.partial 'fg-record -o out touch ran'
	refused a "fg-record -o a -d 0.1 -p $$"
	[[ ! -e ran ]]
}

@test "a file that the command uses without naming it is left, and the recording kept" {
	need_sampling
	echo 'cat a; awk "BEGIN { for (i = 0; i < 2000000; i++) x += i }"' >reads
	echo 'echo result >c' >writes
	cp a intact
	run -125 fg-record -o a sh reads
	contains "$output" 'did not overwrite a, which was read during the run; the recording is in a.partial'
	fg-collapse --strict a.partial >folded
	run -125 fg-record --stat -o a sh reads
	run -2 fg-diff --run 'sh reads' 'sh reads' --repeat 1 -o a
	contains "$output" 'did not overwrite a'
	cmp a intact
	run -125 fg-record -o c sh writes
	equal "$(<c)" result
}

@test "a recording replaces an unused file, and an earlier output that is being looked at" {
	need_sampling
	echo 'cat b' >looks
	fg-record -o b true
	for flags in --stat '--stat --format csv' '--stat --format json' '' ''; do
		# shellcheck disable=SC2086
		fg-record $flags -o b sh looks
	done
	grep -q end=recording b
	ln -s /dev/stderr link
	echo earlier >log
	fg-record --stat -o link sh -c 'echo said >&2' 2>>log
	grep -q elapsed log
}

@test "an earlier recording is replaced although a word of the command is its name, unless it is read" {
	need_sampling
	fg-record -o build echo build
	fg-record -o build echo build
	cp build intact
	run -125 fg-record -o build cat build
	contains "$output" 'did not overwrite build'
	cmp build intact
}

@test "a partial file stays locked until it has been renamed" {
	need_sampling
	build_mishaps
	with_mishap BEFORE_RENAME='fg-record -o out true 2>said' fg-record -o out true
	contains "$(<said)" 'in use by another recording'
	grep -q end=recording out
}

@test "--keep replaces no run, whatever its number" {
	mkdir kept
	cp a kept/after-02.folded
	run -2 fg-diff --run true true --keep kept
	contains "$output" 'kept/after-02.folded is from an earlier comparison'
}
