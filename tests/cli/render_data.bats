#!/usr/bin/env bats
# The profile that a picture carries, and the tables.
load helpers
load picture_helpers

RECURSIVE=$'main;walk;walk;leaf 6\nmain;walk 3\nother;=cmd|x 1'

# bats test_tags=slow
@test "every case comes back exactly from its SVG and its HTML" {
	for input in "$CASES"/*/input.*; do
		fg-collapse -q "$input" >expected
		for format in svg html; do
			fg-render -q --format "$format" "$input" >picture
			xmllint --noout picture
			fg-collapse -q picture | cmp - expected
		done
	done
}

@test "the whole profile comes back, whatever was drawn" {
	printf '# fg: event=cycles samples=9 lost=1 unit=cycles\na;b_[k] 0.25\na;c 0\nz 1000000\n' >in
	for flags in --static --reverse '--sort weight' --flamechart '--max-depth 1' '--factor 3'; do
		# shellcheck disable=SC2086
		fg-render -q $flags in | fg-collapse | cmp - in
	done
}

@test "--no-data keeps undrawn names out, and fg-collapse says why it cannot read it" {
	draw 'main 100000|secret 1' --no-data
	equal "$(xpath out.svg 'count(//*[@class="fg-profile"])')" 0
	run -2 fg-collapse out.svg
	contains "$output" --no-data
	xpath out.svg 'string(//*[@class="fg-tree"])' |
		python3 -c 'import base64, sys, zlib; print(zlib.decompress(base64.b64decode(input())))' >tree
	contains "$(<tree)" main
	lacks "$(<tree)" secret
}

@test "a damaged, cut or doubled picture is an error" {
	draw 'main;parse 1'
	sed 's/fg-profile">..../fg-profile">/' out.svg >damaged.svg
	head -c 260 out.svg >cut.svg
	cat out.svg out.svg >doubled.svg
	for file in damaged cut doubled; do
		run -2 fg-collapse "$file.svg"
		contains "$output" "$file.svg: line "
	done
}

@test "the text table counts recursion once" {
	run -0 fg-render --format text <<<"$RECURSIVE"
	equal "$output" 'Total 10 samples

Self  Self %  Total  Total %  Function
   6  60.00%      6   60.00%  leaf
   3  30.00%      9   90.00%  walk
   1  10.00%      1   10.00%  =cmd|x
   0   0.00%      9   90.00%  main
   0   0.00%      1   10.00%  other'
}

@test "CSV has plain numbers, and names that a spreadsheet will not run" {
	run -0 fg-render --format csv --top 3 <<<"$RECURSIVE"
	equal "$output" "name,self,self_percent,total,total_percent,module
\"leaf\",6,60,6,60,\"\"
\"walk\",3,30,9,90,\"\"
\"'=cmd|x\",1,10,1,10,\"\""
}

@test "JSON parses, and Markdown keeps a bar inside its cell" {
	fg-render -o out.json --by thread <<<"$RECURSIVE"
	equal "$(python3 -c 'import json; d = json.load(open("out.json")); print(d["total"], [(r["name"], r["total"]) for r in d["rows"]])')" \
		"10 [('main', 9), ('other', 1)]"
	fg-render -o out.md --top 3 <<<"$RECURSIVE"
	contains "$(<out.md)" $'| `=cmd\\|x` |\n\n2 more'
}

@test "--by module says that there are no modules only if that is so" {
	run -0 fg-render --top 3 --by module <<<'main;f 1'
	contains "$output" 'names no modules'
	printf 'app 1 1.0: 1 cycles:\n\t1 f ([unknown])\n\t2 main (/bin/app)\n\n' >in
	run -0 fg-render --top 3 --by module in
	lacks "$output" 'no modules'
}

@test "--by module tells equal names in two modules apart" {
	printf 'app 7 1.0: 3 cycles:\n\t1 read (/lib/libc.so.6)\n\t2 read (/bin/app)\n\napp 7 1.1: 1 cycles:\n\t2 read (/bin/app)\n' >in
	run -0 fg-render --format csv --by module in
	equal "${lines[1]} ${lines[2]} ${#lines[@]}" '"libc.so.6",3,75,3,75 "app",1,25,4,100 3'
}

@test "a terminal gets the table, with no escape sequence from a name" {
	need script
	printf 'main;a\033[31mb 1\n' >in
	run -0 script -qec 'fg-render in' /dev/null
	contains "$output" 'a\x1b[31mb'
	run -2 script -qec 'fg-render --format png in' /dev/null
}
