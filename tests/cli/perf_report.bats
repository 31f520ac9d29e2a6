#!/usr/bin/env bats
# A perf report's table as CSV.

setup() {
	bin=${FG_BIN:-$BATS_TEST_DIRNAME/../../bin}
	report=$BATS_TEST_TMPDIR/report.txt
	printf '%s\n' "# Samples: 4  of event 'cpu-clock'" \
		'# Overhead  Command  Shared Object  Symbol' \
		'    75.00%  my app   libc.so.6      [.] f(a, b)' >"$report"
}

@test "CSV of summed reports has their columns, and a row for what they hide" {
	"$bin/fg-render" -q --format csv "$report" "$report" >"$BATS_TEST_TMPDIR/rows"
	diff "$BATS_TEST_TMPDIR/rows" - <<-'END'
		"Command","Shared Object","Symbol",Overhead,Samples
		"my app","libc.so.6","f(a, b)",75.00,6
		"[not shown]",,,25.00,2
	END
}

@test "a report summed with other stacks is listed by function" {
	echo 'a;b;c 1' >"$BATS_TEST_TMPDIR/other"
	run "$bin/fg-render" -q --format csv "$report" "$BATS_TEST_TMPDIR/other"
	[[ ${lines[0]} == name,self,* ]]
}
