#!/usr/bin/env bats
load helpers

# Collapses standard input with 32 MB for data.
collapse_in_little_memory() (
	ulimit -d 32768
	fg-collapse --no-header
)

@test "a long CPU profile is read in little memory" {
	need_memory_limits
	awk 'BEGIN {
		print "{\"nodes\":[{\"id\":1,\"callFrame\":{\"functionName\":\"f\"}}],\"samples\":[1"
		for (i = 0; i < 500000; i++) print ",1,1,1,1,1,1,1,1,1,1"
		print "],\"timeDeltas\":[0"
		for (i = 0; i < 500000; i++) print ",2,2,2,2,2,2,2,2,2,2"
		print "]}"
	}' >long
	equal "$(collapse_in_little_memory <long)" "f 10000000"
}

# bats test_tags=slow
@test "a long unsorted trace is read in little memory" {
	need_memory_limits
	awk 'BEGIN {
		print "["
		for (i = 500000; i > 0; i--) print "{\"ph\":\"X\",\"name\":\"b\",\"dur\":2,\"ts\":" i "1},"
		for (i = 500000; i > 0; i--) print "{\"ph\":\"X\",\"name\":\"a\",\"dur\":5,\"ts\":" i "0},"
	}' >long
	equal "$(collapse_in_little_memory <long)" $'a 1500000\na;b 1000000'
	TMPDIR=$PWD/missing run -2 fg-collapse long
	contains "$output" "cannot keep a temporary file"
}

@test "a heap profile may be very deep" {
	awk 'BEGIN {
		print "{\"head\":"
		for (i = 0; i < 50000; i++) print "{\"functionName\":\"f\",\"selfSize\":0,\"children\":["
		print "{\"functionName\":\"leaf\",\"selfSize\":7}"
		for (i = 0; i < 50000; i++) print "]}"
		print "}"
	}' >deep
	equal "$(fg-collapse --no-header deep | cut -d';' -f50000-)" "f;leaf 7"
}
