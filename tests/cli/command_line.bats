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

@test "the extension of -o or of a redirect chooses the format" {
	echo 'main 1' >in
	fg-render in -o a.html
	fg-render in >b.png
	fg-render in >c.json
	fg-diff in in >d.svg
	equal "$(head -qc 4 a.html b.png c.json d.svg | tr -d '\211')" '<!DOPNG<svg<svg'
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
