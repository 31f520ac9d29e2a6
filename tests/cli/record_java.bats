#!/usr/bin/env bats
# HotSpot, read from its process.
# bats file_tags=slow
# shellcheck disable=SC2317 # with_each calls each check.
load helpers
load record_helpers
load runtime_helpers

setup_file() {
	command -v javac >/dev/null || return 0
	javac --release 11 -d "$BATS_FILE_TMPDIR" "$PROGRAMS"/*.java
}

# with_each_jvm CHECK
with_each_jvm() {
	need javac
	local check=$1
	with_classes() {
		cp "$BATS_FILE_TMPDIR"/*.class .
		"$check"
	}
	with_each java with_classes
}

@test "java: interpreted, compiled and inlined methods, their lines, and waits" {
	check() {
		record_as_user --wall --lines "$RUNTIME" -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints Shop 1
		lacks "$(<summary)" DebugNonSafepoints
		waited_for 'Shop.main:Shop.java:42_[^;]*;Shop.slowDatabase:Shop.java:32_' 695 800
		waited_for 'Shop.main:Shop.java:43_[^;]*;Shop.slowCache:Shop.java:36_' 195 300
		only 'Shop.price'
		share_is '^[^;]*;Shop.main:Shop.java:41_[^;]*;Shop.handle:Shop.java:27_[^;]*;Shop.price' 97 100
		share_is 'Shop.price[^;]*;Shop.checksum' 60 100
	}
	with_each_jvm check
}

@test "java: without flags, no method is charged for code that may not be its own" {
	check() {
		record_as_user "$RUNTIME" Shop 1
		contains "$(<summary)" DebugNonSafepoints
		only 'Shop.handle'
		share_is '^[^;]*;Shop.main[^;]*;Shop.handle[^;]*;Shop.price' 40 98
		share_is 'Shop.price.*HashMap|Shop.index.*checksum|Interpreter|JavaCalls' 0 0.5
	}
	with_each_jvm check
}

@test "java: the interpreter alone, and the JVM's own frames under --native" {
	check() {
		record_as_user --native "$RUNTIME" -Xint Shop 1
		only 'Shop.checksum'
		share_is 'JavaMain.*;Shop.main[^;]*;Shop.handle[^;]*;Shop.price[^;]*;Shop.checksum' 97 100
	}
	with_each_jvm check
}

@test "java: a deoptimised frame keeps the methods that were inlined into it" {
	check() {
		record_as_user "$RUNTIME" -Xbatch -XX:CompileCommand=dontinline,Deoptimised::leaf Deoptimised
		only Deoptimised.leaf
		share_is 'Deoptimised.outer[^;]*;Deoptimised.middle[^;]*;Deoptimised.leaf' 97 100
	}
	with_each_jvm check
}

@test "java: attaching gives the same" {
	check() {
		attach_to Shop 600
		only '^(java|main);'
		share_is '^[^;]*;Shop.main[^;]*;Shop.handle' 90 100
	}
	with_each_jvm check
}

@test "java: it refuses misspelt options, and prints nothing extra" {
	need java
	run -1 fg-record -q -o stream java -XX:+UseG2GC -version
	contains "$output" 'Unrecognized VM option'
	equal "$(fg-record -q -o stream sh -c 'java -version 2>&1')" "$(java -version 2>&1)"
}
