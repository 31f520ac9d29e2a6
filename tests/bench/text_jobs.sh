# shellcheck shell=bash disable=SC2154
# The jobs that read `perf script` text, or what is made from it.

# collapse_perf TITLE FILE
collapse_perf() {
	compare "$1, $(describe "$2")" inferno-collapse-perf \
		"fg-collapse ${2@Q}" "inferno-collapse-perf ${2@Q}" stacks_agree perf
}

job_collapse() {
	need inferno-collapse-perf
	find_recordings
	for file in "${recordings[@]}"; do
		collapse_perf Collapse "$file"
	done
}

job_pipe() {
	need inferno-collapse-perf
	find_recordings
	for file in "${recordings[@]}"; do
		compare "Collapse through a pipe, $(describe "$file")" inferno-collapse-perf \
			"cat ${file@Q} | fg-collapse" "cat ${file@Q} | inferno-collapse-perf" \
			stacks_agree perf
	done
}

job_unique() {
	need inferno-collapse-perf
	find_recordings
	cached no-line-repeats.txt without_repeats "$largest"
	collapse_perf Collapse "$made"
}

job_dtrace() {
	need inferno-collapse-dtrace
	find_recordings
	cached DTrace.txt as_dtrace "${recordings[@]}"
	compare "Collapse, $(describe "$made")" inferno-collapse-dtrace \
		"fg-collapse ${made@Q}" "inferno-collapse-dtrace ${made@Q}" stacks_agree dtrace
}

fold_largest() {
	find_recordings
	cached "$(basename "${largest%.*}").folded" as_folded "$largest"
	folded=$made
}

job_svg() {
	need inferno-flamegraph
	fold_largest
	compare "Folded to SVG, $(describe "$folded")" inferno-flamegraph \
		"fg-render ${folded@Q}" "inferno-flamegraph ${folded@Q}" pictures_agree exact "$folded"
}

job_text_to_svg() {
	need inferno-collapse-perf inferno-flamegraph
	find_recordings
	for file in "${recordings[@]}"; do
		inferno-collapse-perf -q "$file" >peer.folded
		compare "Text to SVG, $(describe "$file")" "inferno's two tools piped" \
			"fg-render ${file@Q}" "inferno-collapse-perf ${file@Q} | inferno-flamegraph" \
			pictures_agree perf peer.folded
	done
}

# inferno matches names as they are, which is --exact.
job_diff() {
	need inferno-diff-folded
	fold_largest
	cached changed.folded as_changed "$folded"
	compare "Diff with --exact, $(describe "$folded") and a changed copy" inferno-diff-folded \
		"fg-diff --exact ${folded@Q} ${made@Q}" "inferno-diff-folded ${folded@Q} ${made@Q}" \
		diffs_agree
}

job_pprof() {
	need go
	go tool -n pprof >/dev/null # Newer versions of Go build it on first use.
	find_recordings
	cached gzipped.pb as_pprof "${recordings[@]}"
	compare "pprof to folded, $(describe "$made")" 'go tool pprof -traces' \
		"fg-collapse ${made@Q}" "go tool pprof -traces -symbolize=none ${made@Q}" traces_agree
}
