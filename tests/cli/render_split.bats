#!/usr/bin/env bats
load helpers

stacks_of() {
	fg-collapse "$1" | grep -v '^#'
}

@test "split: a region's files have its threads and the regions nested in it" {
	fg-render --split out <<-'END'
		app;[region: suite];main 1
		app;[region: suite];[region: parse];main;lex 2
		worker;[region: suite];[region: parse];run 4
		app;main;idle 8
	END
	[[ $(stacks_of out/suite_parse.pb.gz) == $'app;main;lex 2\nworker;run 4' ]]
	[[ $(stacks_of out/suite.pb.gz) == $'app;[region: parse];main;lex 2\napp;main 1\nworker;[region: parse];run 4' ]]
	[[ $(stacks_of out/outside_regions.pb.gz) == 'app;main;idle 8' ]]
	grep -q 'suite &gt; parse' out/suite_parse.svg
}

@test "split: without regions each first frame has its files, in the format asked for" {
	printf 'one;a 1\ntwo;b 2\n' | fg-render --split deep/out --format html
	[[ $(cd deep/out && echo *) == 'one.html one.pb.gz two.html two.pb.gz' ]]
	[[ $(stacks_of deep/out/two.pb.gz) == 'two;b 2' ]]
}

@test "split: any names give distinct, visible files inside the folder" {
	long=$(printf 'x%.0s' {1..400})
	names=(../up /abs .. -rf a/b a_b A_B 'a_b~1' "${long}1" "${long}2" $'\xff\e[m' größe)
	printf 'app;[region: %s];f 1\n' "${names[@]}" | fg-render --split box/out
	files=(box/out/[!-]*.svg)
	[[ ${#files[@]} == "${#names[@]}" && $(ls box) == out && -f box/out/größe.svg ]]
	[[ -z $(printf '%s\n' "${files[@],,}" | sort | uniq -d) ]]
}

@test "split: a part that weighs nothing does not stop the others" {
	printf 'idle;a 0\nwork;b 2\n' | fg-render --split out
	[[ -s out/work.svg ]]
}

@test "split: a part without the --base does not stop the others" {
	printf 'a;parse 1\nb;draw 2\nc;parse 3\n' >in
	fg-render --split out --base parse in
	equal "$(echo out/*.svg)" 'out/a.svg out/c.svg'
	run -2 fg-render -q --split none --base absent in
	contains "$output" "--base 'absent': no stack holds"
}

@test "split: flame charts and comparisons are split too" {
	printf 'p;[region: r];zebra 1\np;[region: s];f 1\np;[region: r];ant 1\n' |
		fg-render --split chart --flamechart
	grep -q zebra chart/r.svg
	run -1 grep zebra chart/s.svg
	printf 'p;[region: r];f 10 30\np;[region: s];g 5 5\n' | fg-render --split diff --format csv
	grep -E '10.*30' diff/r.csv
}

@test "split: an earlier split is replaced, in every format" {
	printf 'app;f 1\nb;g 2\n' >one
	cp -r "$ROOT/tests/stored/split-v1" svg
	printf 'a;f 1 5\nb;g 2 7\n' >two
	for format in svg png html text csv json md; do
		for input in one two one; do
			fg-render --split "$format" --format "$format" "$input"
		done
		fg-render --split "$format" two
	done
}

@test "split: nothing is written if a name belongs to an input or to another file" {
	printf 'a;f 1\nindex;g 2\n' >in
	mkdir out
	for file in index.html index.pb.gz; do
		echo precious >"out/$file"
		run -2 fg-render --split out --format html in
		contains "$output" "out/$file, which is not from an earlier split"
		equal "$(ls out) $(cat out/*)" "$file precious"
		rm out/*
	done
	fg-collapse in -o out/index.pb.gz
	run -2 fg-render --split out in
	rm out/*
	fg-render --split out in
	cp -r out copy
	run -2 fg-render --split out --title other out/index.pb.gz
	contains "$output" 'would overwrite the input out/index.pb.gz'
	run -2 fg-render --split out --title other <out/a.svg
	diff -r copy out
}

@test "split: --split refuses -o, and a folder that it cannot make" {
	echo 'a 1' >folded
	run -2 fg-render --split out -o a.svg folded
	[[ $output == *'leave out -o'* ]]
	run -2 fg-render --split folded/out folded
	[[ $output == *folded/out* ]]
}
