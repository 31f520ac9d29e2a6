#!/usr/bin/env bats
# A perf report's table as CSV.
load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	printf '%s\n' "# Samples: 4  of event 'cpu-clock'" \
		'# Overhead  Command  Shared Object  Symbol' \
		'    75.00%  my app   libc.so.6      [.] f(a, b)' >report
}

@test "CSV of summed reports has their columns, and a row for what they hide" {
	fg-render -q --format csv report report >rows
	diff rows - <<-'END'
		"Command","Shared Object","Symbol",Overhead,Samples
		"my app","libc.so.6","f(a, b)",75.00,6
		"[not shown]",,,25.00,2
	END
}

@test "a report summed with other stacks is listed by function" {
	echo 'a;b;c 1' >other
	run -0 fg-render -q --format csv report other
	[[ ${lines[0]} == name,self,* ]]
}
