#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers
load picture_helpers

SMALL='main;parse;lex 30|main;parse 20|main;draw 50'

@test "tooltips and the heading give weights in the true unit" {
	draw '# fg: event=cpu-clock samples=412 unit=nanoseconds|main;work 400000000|main 12000000'
	contains "$(tooltips out.svg)" 'main (412 ms, 100.00%; self 12 ms, 2.91%)'
	contains "$(captions out.svg)" 'Total 412 ms · cpu-clock · 412 samples'
}

@test "periods with no stated unit are not called samples" {
	draw 'main;work 401203600|main 1003009'
	lacks "$(tooltips out.svg)" samples
	contains "$(captions out.svg)" 'states no unit'
}

@test "the picture says what the recording lacks" {
	draw '# fg: samples=90 lost=10 unsampled=500000000 cut=yes unit=nanoseconds|app;[truncated];f 100000000|app;main;[libx.so] 400000000'
	for warning in 'cut short' '10 samples, 10.0%' '500 ms of CPU time (50%)' \
		'20.0% of stacks are truncated' '80% is in unnamed code'; do
		contains "$(captions out.svg)" "$warning"
	done
	draw '# fg: samples=1000 lost=1 unsampled=1000 unit=nanoseconds|app;main 1000000000'
	equal "$(xpath out.svg 'count(//*[@class="fg-warning"])')" 0
}

@test "the legend lists the kinds in the picture, and each has its own colour" {
	draw 'f;f_[k] 1|f;f_[j] 1|f;f_[i] 1|f;[unknown] 1'
	equal "$(captions out.svg | tail -5 | xargs)" 'function inlined script or JIT kernel unknown'
	equal "$(xpath out.svg '//svg:title/../svg:rect/@fill' | sort -u | wc -l)" 6
}

@test "a name has the same colour in every profile" {
	draw "$SMALL"
	local colour
	colour=$(box out.svg lex fill)
	contains "$colour" '#'
	draw 'other;lex 1'
	equal "$(box out.svg lex fill)" "$colour"
}

@test "--colors module names the packages" {
	draw 'main.main;encoding/json.Marshal;runtime.mallocgc 5' --colors module
	contains "$(captions out.svg)" encoding/json
}

@test "--inverted puts the root on top, and --reverse puts the leaves on the root" {
	draw "$SMALL"
	holds "$(box out.svg main y) > $(box out.svg lex y)"
	draw "$SMALL" --inverted
	holds "$(box out.svg main y) < $(box out.svg lex y)"
	draw "$SMALL" --reverse
	equal "$(tooltips out.svg | cut -d' ' -f1 | xargs)" 'all draw main lex parse main parse main'
	contains "$(tooltips out.svg)" 'lex (30 samples, 30.00%; self 30 samples, 30.00%)'
}

@test "--sort weight puts the heaviest first" {
	draw 'a 1|b 3|c 2' --sort weight
	equal "$(labels out.svg | xargs)" 'all b c a'
}

@test "--minwidth is pixels, or a share with %, and the legend owns up to the rest" {
	draw 'wide 990|thin 10' --minwidth 5
	contains "$(tooltips out.svg)" thin
	draw 'wide 990|thin 10' --minwidth 5%
	lacks "$(tooltips out.svg)" thin
	contains "$(captions out.svg)" 'too narrow'
}

@test "--max-depth leaves out deeper frames but not their weight" {
	draw "$SMALL" --max-depth 2
	lacks "$(tooltips out.svg)" lex
	contains "$(tooltips out.svg)" 'parse (50 samples'
}

@test "--highlight counts a sample once and prints the share" {
	tr '|' '\n' <<<"$SMALL" >in
	run -0 --separate-stderr fg-render --highlight '^(pars\w|lex)$' in -o out.svg
	contains "$stderr" '50.00% matches'
	contains "$(captions out.svg)" '50.00% matches'
	equal "$(box out.svg lex fill)" "$(box out.svg parse fill)"
	[[ $(box out.svg lex fill) != "$(box out.svg draw fill)" ]]
	run -2 fg-render --highlight '(' in
	contains "$output" 'not a regular expression'
}

@test "a chart of timed samples has an axis, and leaves a pause empty" {
	for at in 010:early 020:early 100:late; do
		printf 'app 7 1.%s000: 10000000 cpu-clock:\n\t1 %s (/app)\n\n' "${at%:*}" "${at#*:}"
	done >in
	fg-render --flamechart in >out.svg
	contains "$(captions out.svg)" '50 ms'
	equal "$(box out.svg early width) $(box out.svg late x)" '236 1072'
}

@test "a chart of sorted input warns that the order is lost" {
	printf 'a 1\nb 1\nc 1\n' >in
	run -0 --separate-stderr fg-render --flamechart in -o out.svg
	contains "$stderr" 'lost its time order'
	contains "$(captions out.svg)" 'left to right is not time'
}

@test "--static has no script or style, and nothing that looks like a control" {
	draw "$SMALL" --static
	equal "$(xpath out.svg 'count(//svg:script | //svg:style | //@style | //@id)')" 0
	draw "$SMALL"
	lacks "$(captions out.svg)" Search
	equal "$(xpath out.svg 'count(//@style | //@id)')" 0
}

@test "equal profiles give equal bytes" {
	for format in svg png html; do
		printf 'b;x 1\na 2\nb;x 3\n' | fg-render --format "$format" >one
		printf 'a 2\nb;x 4\n' | LC_ALL=C.UTF-8 fg-render --format "$format" >other
		cmp one other
	done
}

@test "text from flags stays text" {
	draw "$SMALL" --title '<b>&"' --subtitle ']]>' --notes '--> <x' --countname '<n>' --fonttype '"/><'
	contains "$(captions out.svg)" $'<b>&"\n]]>\nTotal 100 <n>'
}

# bats test_tags=slow
@test "a stack 100,000 deep is drawn, and is too tall for a PNG" {
	awk 'BEGIN { for (i = 0; i < 100000; i++) printf "f%d;", i % 7; print "leaf 1" }' >in
	fg-render in >out.svg
	equal "$(xpath out.svg 'count(//svg:title)')" 100002
	run -2 fg-render in -o out.png
	contains "$output" "cairo's limit is 32767"
	[[ ! -e out.png && $output =~ --max-depth\ ([0-9]+) ]]
	fg-render in --width 200 --max-depth $((BASH_REMATCH[1] - 20)) -o out.png
}

@test "a PNG has the SVG's size, times --scale" {
	draw "$SMALL" --width 640
	tr '|' '\n' <<<"$SMALL" | fg-render --width 640 --scale 2 >out.png
	equal "$(png_size out.png)" "1280 $((2 * $(xpath out.svg 'string(/*/@height)')))"
}

@test "a PNG finds a font for CJK" {
	[[ -n $(fc-list :lang=ja) && -n $(fc-list :lang=ko) ]] || skip 'no CJK font is installed'
	run -0 fg-render "$CASES/render-cjk-label-width/input.folded" -o out.png
	equal "$output" ''
}

@test "librsvg draws the SVG at its own size" {
	need rsvg-convert
	draw "$SMALL"
	rsvg-convert out.svg -o out.png
	equal "$(png_size out.png)" "1200 $(xpath out.svg 'string(/*/@height)')"
}

@test "nothing to draw is an error, and leaves the old picture" {
	echo old >out.svg
	for input in '' 'main 0' 'not a profile'; do
		run -2 fg-render -o out.svg <<<"$input"
		contains "$output" 'fg-render: '
	done
	equal "$(cat out.svg) $(ls -A)" 'old out.svg'
}

@test "a chart keeps its order through two counts, --skip-after and several files" {
	draw 'main;z 1 2|main;a 3 4|main;z 5 6' --flamechart
	equal "$(tooltips out.svg | cut -d, -f1 | tail -3 | xargs)" 'z (1 → 2 samples a (3 → 4 samples z (5 → 6 samples'
	draw 'main;z 1|main;a 3' --flamechart --skip-after z
	equal "$(labels out.svg | xargs)" 'all z main a'
	mv out.svg sums.svg
	run -2 fg-render --flamechart - sums.svg <<<'main 1'
	contains "$output" 'keeps only their sums'
}

@test "a chart shows brief work, and the idle task of each CPU" {
	printf 'app 7 [000] 1.000000: 1000 cpu-clock:\n\t1 f (/app)\n\napp 8 [000] 60.000000: 1000 cpu-clock:\n\t1 f (/app)\n' >in
	fg-render --flamechart in >out.svg
	contains "$(captions out.svg)" 'too narrow'
	printf 'swapper 0 [00%d] 1.00000%d: 1000000 cpu-clock:\n\t1 idle_%d (/vmlinux)\n\n' 0 0 0 1 1 1 >in
	fg-render --flamechart in >out.svg
	holds "$(box out.svg idle_0 width) > 1000 && $(box out.svg idle_1 width) > 1000"
}

@test "sorted input is noticed however it is then drawn" {
	printf 'm;f 5\nm;f (x.py) 3\nm;a;z 1\n' | fg-collapse >in
	for flag in --inverted --reverse; do
		run -0 fg-render --flamechart "$flag" in -o out.svg
		contains "$output" 'lost its time order'
	done
}

@test "a function is one frame, whatever folder, JIT map or format it came from" {
	printf 'app 7 1.0: cpu-clock:\n\t1 f (/tmp/perf-%d.map)\n\t2 main (/%d/app)\n\n' 1 1 2 2 >perf
	fg-render perf >out.svg
	equal "$(labels out.svg | xargs)" 'all app main f'
	fg-render perf - >out.svg <<<'app;main;f 1'
	equal "$(labels out.svg | xargs)" 'all app main f'
}

@test "a highlight marks the trace that hides a match, and gives both sides of a comparison" {
	draw 'main;wide 100000|main;wanted 1' --highlight wanted
	contains "$(<out.svg)" 'fill="#da8bcf"'
	draw 'gone 50 0|kept 50 50' --highlight gone
	contains "$(captions out.svg)" '50.00% → 0.00% matches'
}

@test "a chart's frames span a brief pause" {
	printf 'app 7 1.%s000: 1000000 cpu-clock:\n\t1 work (/app)\n\n' 001 002 012 013 >in
	fg-render --flamechart in >out.svg
	equal "$(labels out.svg | xargs)" 'all app work'
}

@test "the legend has one entry for functions and own code, which look the same" {
	printf 'app 1 1.0: 1 cycles:\n\t1 work (/bin/app)\n\n' >own.txt
	printf 'app 1 1.0: 1 cycles:\n\t1 work (/bin/app)\n\t2 plain ([unknown])\n\n' >both.txt
	fg-render -q --static own.txt | finds '>own code<'
	fg-render -q --static both.txt >both.svg
	grep -q '>function<' both.svg
	[ "$(grep -c '>own code<' both.svg)" = 0 ]
}

@test "waiting has a colour of its own" {
	printf '%s\n' 'app;main;work 5' 'app;main;nap;[blocked] 5' | fg-render --static >picture.svg
	contains "$(cat picture.svg)" 'off the CPU'
	printf '%s\n' 'app;main;work 5' | fg-render --static >picture.svg
	lacks "$(cat picture.svg)" 'off the CPU'
}
