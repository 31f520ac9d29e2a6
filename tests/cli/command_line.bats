#!/usr/bin/env bats
# What all the tools have in common.
load helpers

@test "every tool has a version, and help with examples that fits 80 columns" {
	for tool in fg-record fg-collapse fg-render fg-diff; do
		run -0 "$tool" --version
		[[ $output =~ ^$tool\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
		run -0 "$tool" --help
		contains "$output" Examples:
		equal "$(awk 'length > 80' <<<"$output")" ''
	done
}

@test "a mistyped flag gets a suggestion" {
	run -2 fg-render --titel x
	contains "$output" 'did you mean --title?'
	run -2 fg-collapse --kernal
	contains "$output" 'did you mean --kernel?'
}

@test "a bad or missing value names the flag and what it takes" {
	run -2 fg-render --truncate=both
	equal "$output" "fg-render: --truncate 'both': expected auto, left, right or middle"
	run -2 fg-render --width
	equal "$output" 'fg-render: --width needs a value: PIXELS'
	run -2 fg-render --fontsize -3
}

@test "two values for a flag that takes one are refused, under any of its names" {
	echo 'main 1' >a
	run -2 fg-diff --time 1,5 a --time 6,10 a
	contains "$output" "--time is given twice, as '1,5' and '6,10'"
	run -2 fg-collapse a -o one --output=two
	[[ ! -e one && ! -e two ]]
	run -2 fg-collapse a -j1 --nthreads 2
	contains "$output" '--jobs and --nthreads set the same thing'
	run -2 fg-render a --colors hot --color mem
	run -2 fg-render a -title x --title y
	run -2 fg-render a --truncate left --truncate-text-right
	run -2 fg-diff a a --min-change 5% --min-change 50%
	run -2 fg-record -F 99 --freq 999 true
	contains "$output" '--freq is given twice'
}

@test "a flag may be given again with the same value, or if it may be repeated" {
	echo 'main;f 1' >a
	fg-render a --title x --title x --encoding utf8 --colors hot --color hot -i -i --base f --base main >out
	fg-collapse a --focus f --focus g --limit depth=1M --limit line=1M --header --no-header
	fg-diff --before a --after a --before a a --budget f=5 --budget main=6
	run -2 fg-record -g --call-graph dwarf -e cycles -e faults -p 1 -p 2 -t 3 -t 4 true
	contains "$output" 'either a command or -p'
}

@test "the extension of -o or of a redirect chooses the format" {
	echo 'main 1' >in
	fg-render in -o a.html
	fg-render in >b.png
	fg-render in >c.json
	fg-diff in in >d.svg
	equal "$(head -qc 4 a.html b.png c.json d.svg | tr -d '\211')" '<!DOPNG<svg<svg'
}

@test "folded text under a picture's name gets a note, whose command draws it" {
	echo 'main 1' >in
	for name in a.svg b.PNG "it's (new).html" -d.svg; do
		run -0 fg-collapse in -o "$name"
		contains "$output" "$name holds a profile, not a picture"
		cmp in "./$name"
		bash -c "${output##*: }"
	done
	equal "$(head -qc 4 a.graph.svg b.graph.PNG it*.graph.html ./-d.graph.svg | tr -d '\211')" '<svgPNG<!DO<svg'
	contains "$(fg-collapse in 2>&1 >e.svg)" 'e.svg holds a profile'
	equal "$(fg-collapse in -o svg.folded 2>&1)" ''
}

@test "fg-diff explains the flags that it refuses, and offers none of them" {
	run -2 fg-diff --flamechart a b
	contains "$output" 'no common time order'
	run -2 fg-diff --by-file a b
	contains "$output" 'would share no stack'
	run -2 fg-diff a b --wall
	contains "$output" 'give it to fg-record --wall'
	for kind in --help --generate={man,bash,zsh,fish}; do
		run -0 fg-diff "$kind"
		contains "$output" inverted
		lacks "$output" flamechart
		lacks "${output//\\/}" by-file
	done
}

@test "a flag that fg-diff took from an unquoted command gets advice on quotes" {
	local advice='put each command in quotes'
	run -2 fg-diff --run old/zip -c in new/zip -c in
	contains "$output" "$advice"
	run -2 fg-diff --run sh old.sh --fast sh new.sh --fast
	contains "$output" "$advice"
	run -2 fg-diff --run false -n false -n
	contains "$output" "took -n for a flag of fg-diff; if it is your program's, $advice"
	run -2 fg-diff --run -c in old/zip new/zip
	lacks "$output" "$advice"
	run -2 fg-diff --run 'old/zip in' -c in 'new/zip in'
	lacks "$output" "$advice"
	run -2 fg-diff old -c in new
	lacks "$output" "$advice"
}

@test "-o may name an input, a symbolic link or a device" {
	printf 'b 1\na 1\n' >real
	chmod 600 real
	ln -s real link
	fg-collapse link -o link
	[[ -L link ]]
	equal "$(stat -c %a real) $(xargs <real)" '600 a 1 b 1'
	run -2 fg-collapse real -o /dev/full
	contains "$output" 'No space left'
	run -2 fg-collapse real -o missing/out
	contains "$output" 'cannot write missing/out'
}

@test "a killed tool leaves no file behind" {
	mkdir out
	mkfifo input
	fg-render input -o out/picture.svg &
	exec 9>input
	kill -KILL $!
	wait $! || true
	exec 9>&-
	equal "$(ls -A out)" ''
}
