#!/usr/bin/env bats
# Source files and lines: which frames are one function, in a profile and between two.
load helpers
load diff_helpers

# sides BEFORE AFTER: five runs of each, given as lines of folded text with | between them.
sides() {
	rm -f old-* new-*
	PROGRAM=$1 runs old 5
	PROGRAM=$2 runs new 5
	sed -i 's/~/ /g' old-* new-*
}

# script FOLDER LINE [WEIGHT]: a Node program, with WEIGHT in its first anonymous function.
script() {
	local main="node;JS:~/$1/main.js:1:1"
	echo "$main;JS:*f~/$1/a/index.js:$2:11 300|$main;JS:*f~/$1/b/index.js:$2:11 ${4:-600}" \
		"|$main;JS:~/$1/main.js:$(($2 + 1)):5 ${3:-200}" \
		"|$main;JS:~/$1/main.js:$(($2 + 2)):5 900" | sed 's/ |/|/g'
}

# bats test_tags=slow
@test "the same script in another folder, or some lines down, has not changed" {
	for after in 'new 2' 'old 3' 'ci/pr/new 40' 'old/worktree 3'; do
		# shellcheck disable=SC2086
		sides "$(script old 2)" "$(script $after)"
		equal "$(ask slower)" '[]'
	done
	sides "$(script old 2)" "$(script new 2)"
	contains "$(fg-diff --before old-* --after new-* --format text)" \
		'/old/ before is taken to be /new/ after'
	contains "$(fg-diff --exact old-1 new-1 | fg-render --exact --format text)" 'JS:*f /old/a/'
}

@test "a Python script without an extension, and a nested Ruby block, match in another folder" {
	for name in 'py::f:/DIR/bin/tool' 'block~(2~levels)~in~f~-~/DIR/x.rb:3'; do
		sides "a;${name/DIR/old} 500|a;g 500" "a;${name/DIR/new} 500|a;g 500"
		equal "$(ask slower)" '[]'
	done
}

@test "each run may have a folder of its own" {
	sides "$(script old 2)" "$(script new 2 200 1200)"
	for run in old-* new-*; do sed -i "s,/${run%-*}/,/job/$run/,g" "$run"; done
	equal "$(ask slower)" "['JS:f /job/new-5/b/index.js:2:11']"
}

@test "anonymous functions, and functions of one name in two files, stay apart" {
	sides "$(script old 2)" "$(script old 3 900)"
	equal "$(ask slower)" "['JS: /old/main.js:4:5']"
	sides "$(script old 2)" "$(script new 9 200 1200)"
	equal "$(ask slower)" "['JS:f /new/b/index.js:9:11']"
	sides 'a;py::m:/old/m.py;py::f:/old/a/x.py 500|a;py::m:/old/m.py 500' \
		'a;py::m:/new/m.py;py::f:/new/b/x.py 500|a;py::m:/new/m.py 500'
	contains "$(fg-diff old-1 new-1 | fg-render --format text)" py::f:/old/a/x.py
}

@test "anonymous functions that were sampled by chance do not displace a hot one" {
	for down in 0 2; do
		sides 'a;JS:~/m.js:50:9 900|a;g 500' "a;JS:~/m.js:$((50 + down)):9 900|a;g 500"
		printf 'a;JS: /m.js:%d:9 1\n' 20 30 40 >>old-1
		printf 'a;JS: /m.js:%d:9 1\n' 60 70 80 >>new-1
		equal "$(ask slower)" '[]'
	done
}

@test "two Python packages are not taken for two checkouts" {
	for package in yaml simplejson; do
		sides 'a;py::m:/app/m.py;py::load:/app/json/__init__.py 500|a;py::m:/app/m.py 500' \
			"a;py::m:/app/m.py;py::load:/app/$package/__init__.py 500|a;py::m:/app/m.py 500"
		contains "$(fg-diff old-1 new-1 | fg-render --format text)" py::load:/app/json/__init__.py
	done
	sides 'a;py::load:/old/json/__init__.py 500|a;g 500' 'a;py::load:/new/json/__init__.py 500|a;g 500'
	equal "$(ask slower)" '[]'
}

@test "py-spy's lines are dropped, and those of --lines once they have moved" {
	sides '<module>~(old/x.py:9);f~(old/x.py:2) 300|<module>~(old/x.py:9);f~(old/x.py:3) 700' \
		'<module>~(new/x.py:10);f~(new/x.py:3) 600|<module>~(new/x.py:10);f~(new/x.py:4) 900'
	equal "$(ask slower)" "['f (new/x.py)']"
	sides 'a;f:m.c:2 300|a;f:m.c:3 700|a;g 900' 'a;f:m.c:3 300|a;f:m.c:4 700|a;g 900'
	equal "$(ask slower)" '[]'
	sides 'a;f:m.c:2 300|a;f:m.c:3 700|a;g 900' 'a;f:m.c:3 300|a;f:m.c:4 1400|a;g 900'
	equal "$(ask slower)" "['f:m.c']"
	sides 'a;f:m.c:2 300|a;f:m.c:3 700|a;g 900' 'a;f:m.c:2 300|a;f:m.c:3 1400|a;g 900'
	equal "$(ask slower)" "['f:m.c:3']"
}

# cpuprofile FOLDER LINE A B: `f` in two files, and an anonymous function.
cpuprofile() {
	python3 - "$@" <<'PY'
import json, sys
folder, line, a, b = sys.argv[1], *map(int, sys.argv[2:])
frames = [("(root)", "", 0), ("f", "a/index.js", a), ("f", "b/index.js", b), ("", "main.js", 500)]
nodes = [{"id": i + 1, "children": [] if i else [2, 3, 4], "callFrame": {"functionName": name,
          "url": file and f"file:///{folder}/{file}", "lineNumber": line}}
         for i, (name, file, _) in enumerate(frames)]
samples = [i + 1 for i, frame in enumerate(frames) for _ in range(frame[2])]
json.dump({"nodes": nodes, "startTime": 0, "endTime": 1000 * len(samples), "samples": samples,
           "timeDeltas": [1000] * len(samples)}, sys.stdout)
PY
}

# bats test_tags=slow
@test "a file that the names leave out keeps functions apart only in a comparison" {
	for run in 1 2 3 4; do
		cpuprofile old 1 $((900 + run)) 300 >old-$run
		cpuprofile new 2 $((300 + run)) 900 >new-$run
	done
	equal "$(ask slower)" "['f:b/index.js']"
	equal "$(fg-render --format text old-1 | grep -cw f)" 1
	fg-render old-1 >plain.svg
	fg-render --lines old-1 >lines.svg
	embedded() {
		sed -n 's/.*"fg-profile">\([^<]*\)<.*/\1/p' "$1" | base64 -d |
			python3 -c 'import sys, zlib; print(zlib.decompress(sys.stdin.buffer.read()))'
	}
	[[ $(embedded plain.svg) != */old/* ]]
	contains "$(embedded lines.svg)" file:///old/a/index.js
}

# Two static functions `spin`, on the same line of two files that the compiler knew as src/util.c.
build_namesakes() {
	mkdir -p a/src b/src
	for part in a b; do
		cat >$part/src/util.c <<-C
			static __attribute__((noinline)) void spin(long n) { for (volatile long i = 0; i < n; i++); }
			void run_$part(long n) { spin(n); }
		C
		(cd $part && cc -g -O0 -c src/util.c)
	done
	cat >main.c <<-C
		#include <stdlib.h>
		void run_a(long), run_b(long);
		int main(int argc, char **argv) { run_a(atol(argv[argc - 1])); run_b(atol(argv[1])); }
	C
	cc -g -O0 main.c a/util.o b/util.o -o app
}

has_two_rows() {
	equal "$(fg-render --format text "$@" | grep -o 'spin:[^ ]*' | sort)" \
		$'spin:a/src/util.c:1\nspin:b/src/util.c:1'
}

@test "static functions of one name are two rows under --lines: fg-record" {
	need_sampling
	build_namesakes
	fg-record --lines -o recording ./app 50000000
	has_two_rows recording
	fg-collapse recording | has_two_rows
	fg-render recording | has_two_rows
}

# bats test_tags=slow
@test "static functions of one name are two rows under --lines: perf.data" {
	need_sampling
	need perf
	build_namesakes
	perf record -q -N -e cpu-clock -o perf.data ./app 50000000 || skip 'perf cannot record here'
	has_two_rows --lines perf.data
}

@test "static functions of one name are two rows under --lines: pprof" {
	python3 - >profile.pb <<'PY'
import sys
def numbers(*values): return b"".join(bytes([8 * i + 8, value]) for i, value in enumerate(values))
def field(number, body): return bytes([8 * number + 2, len(body)]) + body
out = field(1, numbers(1, 2))
for n in 1, 2:
    out += field(2, numbers(n, 30 * n)) + field(4, numbers(n) + field(4, numbers(n, 1)))
    out += field(5, numbers(n, 3, 3, 3 + n))
for text in "", "samples", "count", "spin", "/app/a/src/util.c", "/app/b/src/util.c":
    out += field(6, text.encode())
sys.stdout.buffer.write(out)
PY
	has_two_rows --lines --from pprof profile.pb
}

@test "static functions of one name are two rows under --lines: callgrind" {
	cat >callgrind.out <<-E
		events: Ir
		fl=/app/a/src/util.c
		fn=spin
		1 30
		fl=/app/b/src/util.c
		fn=spin
		1 70
	E
	has_two_rows --lines callgrind.out
	equal "$(fg-collapse --no-header callgrind.out)" 'spin 100'
}

@test "static functions of one name are two rows in a sum of files that each have one" {
	for part in a b; do
		printf 'events: Ir\nfl=/app/%s/src/util.c\nfn=spin\n1 30\n' $part >$part.out
	done
	has_two_rows --lines a.out b.out
	{ cat a.out && tail -n +2 b.out; } >both.out
	equal "$(fg-collapse --no-header --lines a.out both.out)" \
		$'spin;spin:a/src/util.c:1 60\nspin;spin:b/src/util.c:1 30'
}
