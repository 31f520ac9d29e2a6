#!/usr/bin/env bats
# The render-* folders of tests/cases: about.txt in each gives the rule.
load helpers
load picture_helpers

@test "wide labels fit their frames and their details hold the whole name" {
	fg-render "$CASES/render-cjk-label-width/input.folded" >out.svg
	while read -r stack _; do
		contains "$(tooltips out.svg)" "${stack#main;} ("
	done <"$CASES/render-cjk-label-width/input.folded"
	equal "$(labels out.svg)" $'all\nmain\nplain\n設定ファイルを読…\n데이터베이스연결…'
	holds "9 * 12 <= $(box out.svg plain width) / 8"
}

@test "control characters are spelled out and the text after them survives" {
	fg-render "$CASES/render-control-characters/input.folded" >out.svg
	equal "$(tr -cd '\000\001\033' <out.svg | wc -c)" 0
	equal "$(tooltips out.svg | cut -d, -f1)" 'all (100 samples
main (100 samples
anon\x00class (30 samples
block\x01tag (20 samples
color\x1b[31mred (30 samples
plain (20 samples'
}

@test "a flame chart merges only neighbours" {
	fg-render --flamechart "$CASES/render-flamechart-order/input.folded" >out.svg
	equal "$(tooltips out.svg | cut -d' ' -f1,2 | grep -v '^step' | tr -d '(' | xargs)" \
		'all 100 main 100 setup 10 work 30 flush 15 work 25 exit 20'
	holds "$(box out.svg setup x) < $(box out.svg flush x) && $(box out.svg flush x) < $(box out.svg exit x)"
}

@test "only the invalid bytes of a name are replaced" {
	fg-render "$CASES/render-invalid-utf8/input.folded" >out.svg
	equal "$(tooltips out.svg | cut -d, -f1)" 'all (100 samples
main (100 samples
bad��_bytes (20 samples
caf�_open (30 samples
cut��_short (30 samples
naïve (20 samples'
}

@test "labels are cut before they are escaped" {
	local input=$CASES/render-label-cut-in-entity/input.folded
	for end in auto left right; do
		fg-render --truncate "$end" "$input" >out.svg
		equal "$(labels out.svg | grep -c …)" 10
		while read -r label; do
			contains "all $(<"$input")" "${label/…/}"
		done < <(labels out.svg)
		while read -r stack _; do
			contains "$(tooltips out.svg)" "${stack#main;} ("
		done <"$input"
	done
}

@test "a sibling whose name extends another's does not split it" {
	fg-render "$CASES/render-sibling-prefix-split/input.folded" >out.svg
	equal "$(tooltips out.svg | cut -d' ' -f1,2 | tr -d '(' | xargs)" \
		'all 100 main 100 parse 80 lex 60 parse.cold 10 parse2 10'
}

@test "huge weights keep every digit and their shares" {
	fg-render "$CASES/folded-huge-counts/input.folded" >out.svg
	contains "$(tooltips out.svg)" 'wait (9,223,372,036,854,775,811, 91.10%'
	contains "$(tooltips out.svg)" 'sleep (900,719,925,474,099,301, 8.90%'
}

@test "a Python label keeps its function and drops its path" {
	fg-render "$CASES/render-python-label/input.folded" >out.svg
	contains "$(labels out.svg)" $'\nhandle_request'
}
