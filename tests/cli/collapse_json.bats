#!/usr/bin/env bats
# The JSON readers, where they need files or times.
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers

# Two libraries that both have code at 0x10. Model-written.
samply_files() {
	cat >"$1" <<-'END'
		{"meta": {"preprocessedProfileVersion": 49}, "libs": [
		 {"name": "app", "debugName": "app", "breakpadId": "AA7FA458A42806EDE213698DD24C34610"},
		 {"name": "libm", "debugName": "libm", "breakpadId": "BB7FA458A42806EDE213698DD24C34610"}],
		 "threads": [{"name": "t", "samples": {"stack": [1, 2, 3]},
		  "stringArray": ["0x10", "0x14", "0x99", "app", "libm"],
		  "resourceTable": {"lib": [1, 0], "name": [4, 3]},
		  "funcTable": {"name": [0, 0, 1, 2], "resource": [1, 0, 0, 0]},
		  "frameTable": {"func": [0, 1, 2, 3], "address": [16, 16, 20, 153]},
		  "stackTable": {"frame": [0, 1, 2, 3], "prefix": [null, 0, 0, 0]}}]}
	END
	cat >"$2" <<-'END'
		{"string_table": ["UNKNOWN", "sin", "main"], "data": [
		 {"debug_name": "libm", "debug_id": "bb7fa458-a428-06ed-e213-698dd24c3461",
		  "symbol_table": [{"rva": 8, "symbol": 1}], "known_addresses": [[20, 0], [16, 0]]},
		 {"debug_name": "app", "debug_id": "aa7fa458-a428-06ed-e213-698dd24c3461",
		  "symbol_table": [{"rva": 0, "symbol": 2}], "known_addresses": [[16, 0]]}]}
	END
}

# The widths of a, b and c in a flame chart, as multiples of b's.
chart_widths() {
	fg-render --flamechart "$1" |
		sed -n 's/.*<title>\([abc]\) (.*<rect[^>]* width="\([0-9.]*\)".*/\1 \2/p' |
		awk '{ w[$1] += $2 } END { printf "%.0f %.0f", w["a"] / w["b"], w["c"] / w["b"] }'
}

@test "samply's names are taken from the file beside the profile" {
	samply_files p.json p.syms.json
	equal "$(fg-collapse --no-header p.json)" $'t;main;0x99 1\nt;main;sin 2'
	gzip p.json
	mv p.syms.json p.json.syms.json
	equal "$(fg-collapse --no-header p.json.gz)" $'t;main;0x99 1\nt;main;sin 2'
}

@test "samply's names are found beside a link, its target or standard input" {
	mkdir store
	samply_files store/p.json store/p.syms.json
	ln -s store/p.json link.json
	contains "$(fg-collapse link.json)" 't;main;sin 2'
	contains "$(fg-collapse <store/p.json)" 't;main;sin 2'
	mv store/p.syms.json link.syms.json
	contains "$(fg-collapse link.json)" 't;main;sin 2'
}

@test "samply's names for another build are not used" {
	samply_files p.json p.syms.json
	sed -i s/bb7f/cc7f/ p.syms.json
	equal "$(fg-collapse --no-header p.json)" $'t;main;0x10 1\nt;main;0x14 1\nt;main;0x99 1'
}

@test "a broken file of samply's names is named" {
	samply_files p.json p.syms.json
	sed -i 's/\[20, 0\]/[20, 1]/' p.syms.json
	run --separate-stderr fg-collapse p.json
	((status != 0))
	[[ $stderr == *p.syms.json*"a symbol that its library lacks"* ]]
}

@test "a flame chart gives each V8 sample the time that it weighs" {
	cat >in <<-'END'
		{"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3, 4]},
		 {"id": 2, "callFrame": {"functionName": "a"}}, {"id": 3, "callFrame": {"functionName": "b"}},
		 {"id": 4, "callFrame": {"functionName": "c"}}],
		 "samples": [2, 3, 4, 4], "timeDeltas": [0, 100000, 10000, 50000]}
	END
	equal "$(chart_widths in)" "10 5"
}

@test "a flame chart gives each py-spy sample the time that it weighs" {
	cat >in <<-'END'
		{"exporter": "py-spy", "shared": {"frames": [{"name": "a"}, {"name": "b"}, {"name": "c"}]},
		 "profiles": [{"unit": "seconds", "samples": [[0], [1], [2]], "weights": [10, 1, 5]}]}
	END
	equal "$(chart_widths in)" "10 5"
}
