#!/usr/bin/env bats
# Regular expressions that are slow or long.
# shellcheck disable=SC2016 # $2 is a pattern's group.
# bats file_tags=slow
load helpers
load limits_helpers

@test "a pattern that is slow on each of many names is refused" {
	# No single name needs enough steps for PCRE2's own limit.
	seq -f 'main;handle_request_x(%.0f) 1' 50000 >names
	local slow='^(\w+)+\d'
	refused 'backtracks too much' fg-collapse --focus "$slow" names
	refused 'backtracks too much' fg-collapse --rename "$slow=x" names
	refused 'backtracks too much' fg-render --highlight "$slow" names
	contains "$(fg-collapse --rename '(.*)_(.*)\(.*=$2' names)" 'main;x 50000'
}

@test "a pattern that is slow on the label of each of many samples is refused" {
	printf '\x12\x0a\x08\x01\x10\x01\x1a\x04\x08\x01\x10\x02' >samples
	copies 16 samples
	{ printf '\x0a\x04\x08\x01\x10\x01\x22\x02\x08\x01' && cat samples &&
		printf '\x32\x00\x32\x01k\x32\x13handle_request_x(1)'; } >labels.pb
	contains "$(fg-collapse --from pprof --label k=request labels.pb)" ' 65536'
	refused 'backtracks too much' fg-collapse --from pprof --label 'k=^(\w+)+\d' labels.pb
}

@test "a long list of names is a pattern like any other" {
	seq -f 'main;name_%.0f 1' 3000 >names
	local count
	for count in 300 2000; do
		equal "$(fg-collapse --focus "^($(seq -s '|' -f 'name_%.0f' "$count"))\$" names |
			grep -c name_)" "$count"
	done
}
