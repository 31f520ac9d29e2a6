#!/usr/bin/env bats
# Reading one large file on several threads.
load helpers

setup_file() {
	awk 'BEGIN {
		for (i = 0; i < 200000; i++) {
			printf "app 7 1.%06d: 5 cycles:\n\t%x leaf%d (/bin/app)\n", i, i % 97, i % 97
			printf "\t30 main (/bin/app)\n\n%s", i == 150000 ? "what is this\n" : ""
		}
	}' >"$BATS_FILE_TMPDIR/large.txt"
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "output and notes are the same for any number of threads" {
	fg-collapse -j 1 large.txt >one 2>&1
	grep -q 'line 600005' one
	fg-collapse -j 3 large.txt 2>&1 | cmp - one
	fg-collapse -n 2 large.txt 2>&1 | cmp - one
}

@test "threads start where standard input stands" {
	tail -n +5 large.txt | fg-collapse >piped 2>&1
	{
		for _ in 1 2 3 4; do read -r _; done
		fg-collapse -j 3 2>&1
	} <large.txt | cmp - piped
}

@test "reading ahead of a pipe or a decompressor changes nothing, even at a cut" {
	gzip -1 <large.txt >whole.gz
	head -c "$(($(wc -c <whole.gz) / 2))" whole.gz >cut.gz
	for file in large.txt whole.gz cut.gz; do
		expected=$(fg-collapse -j 1 <"$file" 2>&1 || echo "status $?")
		[[ $expected == *'main;leaf5 '* || $file == cut.gz ]]
		[ "$(fg-collapse -j 2 <"$file" 2>&1 || echo "status $?")" = "$expected" ]
		[ "$(fg-collapse -j 2 < <(cat "$file") 2>&1 || echo "status $?")" = "$expected" ]
	done
}

@test "an error does not wait for the pipe's writer" {
	mkfifo held
	exec 8<>held
	{
		head -n 400000 large.txt
		printf 'app 7 2.000000: 18446744073709551615 cycles:\n\t30 main (/bin/app)\n\n'
		head -n 40 large.txt
	} >held 3>&- 8>&- &
	run timeout 20 fg-collapse -j 2 held
	exec 8>&-
	[ "$status" -eq 2 ]
	[[ $output == *'line 400001'* ]]
}
