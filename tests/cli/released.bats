#!/usr/bin/env bats
# The compatibility promise: what a release offered or wrote, as kept in tests/stored, still works.
load helpers

STORED=$ROOT/tests/stored

# A line for each spelling of each flag, and for each name that --from takes.
interface() {
	local tool
	for tool in fg-record fg-collapse fg-render fg-diff; do
		"$tool" --generate fish | sed "s/ -[ad] '.*//" | awk '{
			takes = / -[rx]( |$)/ ? " VALUE" : ""
			for (i = 4; i < NF; i++)
				if ($i == "-s" || $i == "-l")
					print $3, ($i == "-s" ? "-" : "--") $(i + 1) takes
		}'
	done
	fg-collapse --list-formats | awk '{ print "--from", $1 }'
}

@test "every released flag and format name is still there" {
	interface >today
	equal "$(grep -vxFf today "$STORED/interface.txt")" ''
	# A new one goes into the list too, so that the next release keeps it.
	equal "$(grep -vxFf "$STORED/interface.txt" today)" ''
}

@test "the headers keep every released function, constant and field" {
	cc -std=c11 -Werror -fsyntax-only -I"$ROOT/include" "$STORED/libfg-0.c"
	names() { sed -n 's/^[^(]*[ *]\(fg_[a-z_]*\)(.*/\1/p' | sort; }
	equal "$(grep -v ^typedef "$STORED/libfg-0.c" | names)" \
		"$(grep -h ^FG_API "$ROOT"/include/fg/*.h | names)"
}

@test "every stored recording, picture and export opens whole" {
	local file count=0
	cd "$STORED"
	for file in *.perf *.svg *.pb.gz *.json; do
		fg-collapse --strict "$file" | without_dso | cmp - "${file%%.*}.folded"
		count=$((count + 1))
	done
	equal "$count" "$(find "$STORED" -maxdepth 1 -name '*.folded' | wc -l)"
}

@test "stored folded text reads back as it is" {
	for file in "$STORED"/*.folded; do
		fg-collapse --strict "$file" | cmp - "$file"
	done
}
