#!/usr/bin/env bats
# The flags of flamegraph.pl and inferno-flamegraph.
load helpers
load picture_helpers

SMALL='main;parse;lex 30|main;parse 20|main;draw 50'

@test "every palette and background draws" {
	for palette in kind module colorblind hot mem io wakeup chain java js perl python rust \
		red green blue aqua yellow purple orange; do
		draw "$SMALL" --colors "$palette"
		box out.svg lex fill >>fills
		echo >>fills
	done
	holds "$(sort -u fills | grep -c '#') >= 13"
	draw "$SMALL" --bgcolors blue
	contains "$(<out.svg)" 'stop-color="#e0e0ff"'
	draw "$SMALL" --bgcolors '#102030' --uicolor '#ffee00'
	equal "$(xpath out.svg 'concat(//*[@class="fg-paper"]/@fill, //*[@class="fg-ink"]/@fill)')" '#102030#ffee00'
}

@test "--hash is warm, and --colors java tells its kinds apart" {
	draw "$SMALL" --hash
	leans red "$(box out.svg lex fill)"
	draw 'start;Jvm::run;java/lang/Thread.run;read_[k] 1' --colors java
	equal "$(captions out.svg | tail -4 | xargs)" 'Java C++ kernel other native code'
}

@test "the flags of a benchmark harness give a sound picture" {
	draw 'main;a::very::long::name::that::needs::cutting::at::the::left 1|main;rest 99' \
		--hash --width 2500 --truncate left --fontsize 4
	equal "$(xpath out.svg 'concat(/*/@width, " ", //*[@font-size and svg:g]/@font-size)')" '2500 4'
	contains "$(labels out.svg)" '…::left'
}

@test "--countname, --factor and --total change the numbers" {
	draw "$SMALL" --countname us --factor 1.5 --total 200
	contains "$(tooltips out.svg)" 'draw (75 us, 25.00%'
	equal "$(box out.svg main width)" 590
}

@test "--height, --fontwidth and --truncate-text-right change the frames" {
	draw 'abcdefghij 1' --width 100 --height 30 --fontwidth 1 --truncate-text-right
	equal "$(box out.svg abcdefghij height) $(labels out.svg | tail -1)" '30 abcde…'
}

@test "--base keeps the stacks under a function, and says so" {
	draw "$SMALL" --base parse
	equal "$(labels out.svg | xargs)" 'all parse lex'
	contains "$(captions out.svg)" 'only stacks under parse, out of 100 samples'
	run -2 fg-render --base absent <<<'main 1'
}

@test "--base says when a name is missed only for its source line" {
	run -2 fg-render --base parse <<<'main:a.c:3;parser:a.c:7;parse:a.c:88 1'
	contains "$output" "names here include a source line or offset, as in 'parse:a.c:88'"
	run -2 fg-render --base parse <<<'main:a.c:3;parser:a.c:7 1'
	lacks "$output" 'source line'
}

@test "an output that is given without -o is pointed out" {
	echo 'main 1' >in
	run -2 fg-render in out.svg
	contains "$output" 'to write it, use -o out.svg'
	run -2 fg-render out.png <in
	contains "$output" 'use -o out.png'
	fg-render in -o out.svg
	run -0 fg-render --top 1 in out.svg
	contains "$output" 'taking out.svg for an input'
	cp in in.txt
	for inputs in out.svg 'out.svg out.svg' 'in in.txt'; do
		# shellcheck disable=SC2086
		run -0 fg-render --top 1 $inputs
		lacks "$output" 'use -o'
	done
}

@test "--colordiffusion makes wider frames redder" {
	draw 'wide 99|thin 1' --colordiffusion
	local wide thin
	wide=$(box out.svg wide fill) thin=$(box out.svg thin fill)
	holds "$((16#${wide:3:2})) < $((16#${thin:3:2})) - 50"
}

@test "--cp takes colours from palette.map and adds new names" {
	echo 'lex->rgb(1,2,3)' >palette.map
	draw "$SMALL" --cp
	equal "$(box out.svg lex fill)" '#010203'
	equal "$(cut -d- -f1 palette.map | xargs)" 'draw lex main parse'
	echo 'nonsense' >>palette.map
	run -2 fg-render --cp <<<'main 1'
	contains "$output" 'palette.map: line 5'
}

@test "--nameattr adds links and attributes, escaped" {
	printf 'lex\thref=lex.html?a&b\ttitle=<lexer>\tg_extra=data-x="1 2" onclick="go()"\n' >attributes
	draw "$SMALL" --nameattr attributes
	equal "$(xpath out.svg 'concat(//svg:a/@href, //svg:a/svg:title, //svg:a/@data-x, //@onclick)')" 'lex.html?a&b<lexer>1 2go()'
	draw "$SMALL" --nameattr attributes --static
	equal "$(xpath out.svg 'count(//@onclick)')" 0
	printf 'lex\tbad name=1\n' >attributes
	run -2 fg-render --nameattr attributes <<<'main 1'
	contains "$output" 'attributes: line 1'
}

@test "flags that need no work here change nothing" {
	draw "$SMALL"
	mv out.svg plain.svg
	draw "$SMALL" --deterministic --no-sort --pretty-xml --encoding=UTF-8 -v --stroke-color none
	cmp plain.svg out.svg
	draw "$SMALL" --random
	run -1 cmp plain.svg out.svg
}
