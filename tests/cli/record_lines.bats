#!/usr/bin/env bats
# bats file_tags=slow
load helpers
load record_helpers

HOT=tests/programs/hot_lines.c

teardown() {
	[[ -z ${SERVER:-} ]] || kill "$SERVER"
}

# at FUNCTION: its frame, with the line that the program marks for it.
at() {
	echo "$1:hot_lines.c:$(grep -n "/\* in $1 " "$ROOT/$HOT" | cut -d: -f1)"
}

lines_are_right() {
	share_is ";$(at main);$(at outer);$(at middle)_.i.;$(at inner)_.i. " 85 100
}

# Moves the debug information of ./app to ./whole, and sets ID.
build_stripped() {
	build $HOT -g -Wl,--build-id "$@"
	cp app whole
	strip app
	ID=$(readelf -n app | awk '/Build ID/ { print $3 }')
}

# serve [FILE ID]: starts a server, and makes it the only one.
serve() {
	[[ $(PATH=$PATH:/sbin ldconfig -p) == *libdebuginfod.so.1* ]] || skip 'no libdebuginfod'
	cc -D_GNU_SOURCE "$ROOT/tests/programs/debug_server.c" -o server
	./server "$@" >port 3>&- &
	SERVER=$!
	await test -s port
	DEBUGINFOD_URLS=http://127.0.0.1:$(cat port)
	export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
}

@test "lines: each level of inlining has its own line, and readers need no flag" {
	for flags in -g -gdwarf-4 '-g -gsplit-dwarf'; do
		# shellcheck disable=SC2086
		build $HOT $flags
		record --lines ./app
		lines_are_right
	done
	record --lines --no-inline ./app
	share_is ";$(at main);$(at outer) " 85 100
}

@test "lines: go tool pprof lists the source of an export, from any folder" {
	need go
	mkdir src elsewhere
	cp "$ROOT/$HOT" src
	cc -O2 -g -Wl,--build-id src/hot_lines.c -o app
	record --lines ./app
	fg-collapse stream -o app.pb.gz
	run -0 go tool pprof -source_path elsewhere -list '^inner$' app.pb.gz
	finds -E 's +[0-9]+:.*/\* in inner' <<<"$output"
	contains "$(go tool pprof -raw app.pb.gz)" "$PWD/app $(readelf -n app | awk '/Build ID/ { print $3 }')"
	fg-collapse app.pb.gz | cmp - folded
}

@test "lines: a program without debug information keeps its names" {
	build $HOT
	record --lines ./app
	share_is ';main;outer ' 85 100
}

@test "lines: stripped Go has them" {
	need go
	go build -ldflags='-s -w' -o app "$ROOT/tests/programs/chain.go"
	record --lines ./app
	share_is ';main.main:chain.go:22;main.outer:chain.go:17;main.leaf:chain.go:[89] ' 80 100
}

@test "lines: an offset counts from the start of the function" {
	build $HOT
	record --offsets ./app
	share_is ';main[+]0x[0-9a-f]+;outer[+]0x[0-9a-f]+ ' 85 100
	read -r address name _ < <(grep -m1 ' outer+' stream)
	equal $((0x$address - ${name#*+})) $((0x$(nm app | awk '$3 == "outer" { print $1 }')))
}

@test "lines: inferno reads the same stacks' total" {
	need inferno-collapse-perf
	build $HOT -g
	record --lines --offsets ./app
	inferno-collapse-perf stream >theirs 2>/dev/null
	equal "$(folded_total <theirs)" "$(folded_total <folded)"
	grep -q ';main;outer;middle;inner ' theirs
}

@test "names: MiniDebugInfo names a stripped program, and a damaged one loses no sample" {
	need xz
	build_stripped
	objcopy --only-keep-debug whole mini
	strip --strip-debug mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz app named
	record ./named
	share_is '^named;_start;.*;main;outer ' 85 100
	head -c 100 mini.xz >cut.xz
	objcopy --add-section .gnu_debugdata=cut.xz app damaged
	record ./damaged
	share_is ';.damaged[+]0x[0-9a-f]+. ' 85 100
}

@test "names: debuginfod is asked only when DEBUGINFOD_URLS is set" {
	build_stripped
	serve whole "$ID"
	DEBUGINFOD_URLS='' record --lines ./app
	share_is outer 0 0
	[[ ! -e cache ]]
	record --lines ./app
	lines_are_right
}

@test "names: a server's file with another build-id lends no names" {
	build_stripped -O1
	mv whole other
	build_stripped
	serve other "$ID"
	record ./app
	share_is ';.app[+]0x[0-9a-f]+. ' 85 100
}

@test "names: a server that never answers loses no sample" {
	build_stripped
	serve
	DEBUGINFOD_MAXTIME=1 record ./app
	share_is ';.app[+]0x[0-9a-f]+. ' 85 100
	contains "$(tail -n 1 stream)" ' lost=0 '
	contains "$(cat summary)" 'debuginfod was too slow'
}

@test "names: calls through the PLT keep their callers" {
	[[ $(uname -m) == x86_64 ]] || skip 'the kinds of PLT are those of x86-64'
	for flags in -Wl,-z,lazy '-fcf-protection -Wl,-z,ibtplt'; do
		# shellcheck disable=SC2086
		build tests/programs/odd_calls.c -fno-builtin $flags
		record -F 4000 ./app
		grep -q '^app;_start;.*;main;labs@plt ' folded
		share_is '^app;_start;.*;main' 95 100
	done
}

@test "names: a handler on its own stack is named, and gets no false caller" {
	build tests/programs/odd_calls.c
	record ./app altstack
	share_is '^app;(_start;.*;main|.truncated.);.*handler' 85 100
}
