#!/usr/bin/env bats
# --limit: what it takes, and that every tool and format is held to it.
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers
load limits_helpers

FORMATS=$ROOT/samples/formats

@test "all three tools refuse a stack past the depth, and say where and what to do" {
	printf 'a;b 1\na;b;c;d 1\na 1\n' >in.folded
	local message='in.folded: line 2: a stack passes the limit of 3 frames; if you trust the file, raise it, as in --limit depth=6 or --limit none'
	refused "$message" fg-collapse --limit depth=3 in.folded
	refused "$message" fg-render --limit depth=3 in.folded
	refused "$message" fg-diff --limit depth=3 in.folded in.folded
	fg-collapse --limit depth=4 in.folded
	fg-collapse --limit depth=3 --limit none in.folded
}

@test "the default depth lets 100,000 frames pass, refuses 1.1 million, and can be raised" {
	{ repeat 100000 'f;' && echo 'g 1'; } >deep
	within 1000 fg-collapse deep | cmp - deep
	{ repeat 1100000 'f;' && echo 'g 1'; } >deeper
	refused 'deeper: line 1: a stack passes the limit of 1M frames' fg-collapse deeper
	within 1000 fg-collapse --limit depth=2M deeper | cmp - deeper
}

# bats test_tags=slow
@test "every format is held to the limit on nodes" {
	local folded count=0
	for folded in "$FORMATS"/*/*.folded; do
		[[ -f ${folded%.folded} ]] && (($(grep -vc '^#' "$folded") > 1)) || continue
		refused 'the call tree passes the limit of 1 nodes' \
			fg-collapse --limit nodes=1 "${folded%.folded}"
		count=$((count + 1))
	done
	((count > 20))
}

# bats test_tags=slow
@test "the bytes of names are limited, and each name counts once" {
	printf 'main;parse 1\nparse;main 1\nmain;draw 1\n' >in.folded
	refused 'line 3: the call tree passes the limit of 12 bytes of names' \
		fg-collapse --limit names=12 in.folded
	fg-collapse --limit names=13 in.folded
	local folded
	for folded in "$FORMATS"/*/*.folded; do
		[[ -f ${folded%.folded} ]] || continue
		refused 'the limit of 2 bytes of names' fg-collapse --limit names=2 "${folded%.folded}"
	done
}

@test "a sum is held to the limits on nodes and names" {
	echo 'a;b 1' >one
	echo 'c;d 1' >other
	fg-collapse --limit nodes=2,names=2 one one
	refused 'other: the sum with the files before it passes the limit of 3 nodes' \
		fg-collapse --limit nodes=3 one other
	refused 'passes the limit of 3 bytes of names' fg-collapse --limit names=3 one other
}

@test "a picture is held to the limits" {
	echo 'a;b;c 1' | fg-render -o in.svg
	refused 'limit of 2 frames' fg-collapse --limit depth=2 in.svg
	refused 'limit of 2 nodes' fg-collapse --limit nodes=2 in.svg
	equal "$(fg-collapse --limit depth=3,nodes=3 in.svg)" 'a;b;c 1'
}

@test "threads refuse the same line as one thread does" {
	awk 'BEGIN { for (i = 0; i < 150000; i++) {
		printf "app 1 %d.000001: 1 cycles:\n\t1 leaf (/bin/app)\n\t2 main (/bin/app)\n", i
		if (i == 120000) printf "\t3 %0200d (/bin/app)\n", 7
		print "" } }' >perf.txt
	local limit
	for limit in line=100 depth=3; do
		refused 'perf.txt: line 48000' fg-collapse -j1 --limit "$limit" perf.txt
		refused "$stderr" fg-collapse -j2 --limit "$limit" perf.txt
	done
	gzip -1 perf.txt
	refused 'line 480004: the line passes' fg-collapse -j2 --limit line=100 perf.txt.gz
}

@test "tables, reports and other tools' pictures count as held" {
	{ echo 'Function Stack,CPU Time:Self' && echo "f,1$(repeat 200000 ,)"; } >cells.csv
	refused 'line 2: the table passes the limit of 1M bytes' fg-collapse --limit held=1M cells.csv
	{ echo '# Overhead  Symbol' && lines_of 100000 '  0.00%  [.] f'; } >rows
	refused 'the report passes the limit of 1M bytes' fg-collapse --limit held=1M rows
	{ head -n 2 rows && echo "100.00% $(repeat 100000 'f;')g"; } >links
	refused 'links: line 3: the report passes' fg-collapse --limit held=1M links
	{
		echo '# Overhead  Command / Symbol' && echo "  100.00%  $(repeat 100000 a)"
		lines_of 100 '       1.00%  [.] f'
	} >levels
	refused 'the report passes the limit of 1M bytes' fg-collapse --limit held=1M levels
	{
		echo '<svg>'
		lines_of 20000 '<g><title>f (1 samples, 1%)</title><rect x="0" y="0" width="1" height="1"/></g>'
	} >boxes.svg
	refused 'the picture passes the limit of 1M bytes' fg-collapse --limit held=1M boxes.svg
}

@test "a limit that makes no sense is refused" {
	local limit
	for limit in depth depth=0 depth=-1 depth=2X depth=99999999999T depth=18446744073709551616; do
		refused 'expected a whole number' fg-collapse --limit "$limit" /dev/null
	done
	refused 'one of line, depth' fg-collapse --limit size=1 /dev/null
}

@test "a name with very many matches is renamed, as is one that is not UTF-8" {
	printf '%0400000d 1\n' 0 >long
	equal "$(timeout 60 fg-collapse --rename '0=é' long | tr -d 'é')" ' 1'
	equal "$(printf 'a\xffaéa 1\n' | fg-collapse --rename 'a=b')" "$(printf 'b\xffbéb 1')"
}
