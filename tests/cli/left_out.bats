#!/usr/bin/env bats
# What a flag leaves out is in no output, be it visible or packed. Each such name has "secret".
load helpers

# sample TIME PERIOD FUNCTION:MODULE...: of the thread app, leaf first.
sample() {
	local frame
	printf 'app 7 %s: %s cpu-clock:\n' "$1" "$2"
	for frame in "${@:3}"; do printf '\t1 %s (/lib/%s)\n' "${frame%:*}" "${frame#*:}"; done
	echo
}

# recording SECRET_WEIGHT: beside 100,000 under kept.
recording() {
	sample 1.0 60000 leaf:app kept:app main:app
	sample 1.1 40000 kept:app main:app
	sample 5.0 "$1" secret_leaf:libsecret.so secret_work:app main:app
}

# The bytes of the files, with everything unpacked that is compressed or encoded in them.
unpacked() {
	python3 -c 'import base64, gzip, re, sys, zlib
for path in sys.argv[1:]:
    data = open(path, "rb").read()
    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    packed = re.findall(rb"<metadata class=\"fg-\w+\">([^<]+)<", data)
    print(data, *(zlib.decompress(base64.b64decode(text)) for text in packed))' "$@"
}

# keeps_secret FILE...
keeps_secret() {
	unpacked "$@" >all
	grep -q kept all
	equal "$(grep -o '.\{0,30\}secret.\{0,30\}' all)" ''
}

FILTERS=(--focus=kept --ignore=secret --hide=secret --root=kept --rename=secret=other '--time=,2s')

@test "the search finds a name that is only packed" {
	recording 1 >in
	fg-render in -o out.svg
	fg-collapse in -o out.pb.gz
	lacks "$(<out.svg)" secret
	contains "$(unpacked out.svg)" libsecret.so
	contains "$(unpacked out.pb.gz)" libsecret.so
}

# bats test_tags=slow
@test "a filter's leavings are in no picture, table or export" {
	recording 50000 >in
	printf 'secret_work\ttitle=secret title\nkept\thref=https://example.com\n' >attributes
	for filter in "${FILTERS[@]}"; do
		for out in out.{svg,html,json,csv}; do
			fg-render -q "$filter" --colors module --nameattr attributes in -o "$out"
		done
		for out in export.{folded,pb.gz,json}; do fg-collapse -q "$filter" in -o "$out"; done
		keeps_secret out.* export.*
	done
}

@test "a filter's leavings are in no file of a report" {
	recording 50000 >before
	recording 900000 >after
	for filter in "${FILTERS[@]}"; do
		fg-diff -q "$filter" --report report before after >out
		keeps_secret out report/*
	done
}

# bats test_tags=slow
@test "a picture made with --base carries only the stacks under it" {
	recording 50000 | sed 's/main/secret_main/' >in
	for flag in --inverted --reverse --sort=weight --flamechart --static --colors=module --cp; do
		fg-render -q --base kept "$flag" in -o out.svg
		fg-render -q --base kept "$flag" in -o out.html
		keeps_secret out.*
		equal "$(fg-collapse --header out.svg | without_dso)" \
			$'# fg: event=cpu-clock samples=2 unit=nanoseconds\nkept 40000\nkept;leaf 60000'
	done
	keeps_secret palette.map
}

@test "--split keeps other regions out, and with --base the other stacks" {
	printf 'app;[region: one];kept;leaf 3\napp;[region: one];aside 2\napp;[region: two];secret 1\n' >in
	fg-render -q --split parts in
	keeps_secret parts/one.{svg,pb.gz}
	sed s/aside/secret/ in | fg-render -q --split based --base kept
	keeps_secret based/*
}

@test "--no-data names only what is drawn, also in the table and the legend" {
	recording 1000 >narrow
	{ recording 0 | sed -n 1,9p && sample 5.0 90000 secret:libsecret.so leaf:app kept:app main:app; } >deep
	for flag in --by=function --by=module --colors=module --static --cp; do
		for out in out.svg out.html; do
			fg-render -q --no-data --minwidth 5% "$flag" narrow -o "narrow-$out"
			fg-render -q --no-data --max-depth 4 "$flag" deep -o "deep-$out"
		done
		keeps_secret ./*-out.*
	done
	keeps_secret palette.map
}

@test "a comparison's heading names nothing that its picture leaves out" {
	for run in 1 2 3; do
		printf 'secret-old;main;kept 9000%s\nsecret-old;main;secret_work 1\nsecret-old;main;secret 100\n' "$run" >"before-$run"
		printf 'secret-new;main;kept 9000%s\nsecret-new;main;secret_work 1\nsecret-new;main;secret 4000\n' "$run" >"after-$run"
	done
	run -0 fg-diff --before before-* --after after-* --format text
	contains "$output" 'Regression: secret'
	for out in out.svg out.html; do
		fg-diff -q --before before-* --after after-* --base kept -o "base-$out"
		fg-diff -q --before before-* --after after-* --hide secret- --no-data --minwidth 10% -o "drawn-$out"
		contains "$(<"drawn-$out")" '>Regression<'
	done
	keeps_secret ./*-out.*
}
