#!/usr/bin/env bats
# fg-diff --run and the CI examples, on real recordings.
load helpers
load record_helpers

# A repository whose last commit makes leaf_20 do four times the work.
make_project() {
	git init -q "$1"
	sed 's/700000/150000/' "$ROOT/samples/workloads/split.c" >"$1/bench.c"
	printf 'bench: bench.c\n\tcc -O2 -o bench bench.c\n' >"$1/Makefile"
	git -C "$1" add .
	git -C "$1" -c user.name=test -c user.email=test@example.com commit -qm Before
	git -C "$1" update-ref refs/remotes/origin/main HEAD
	sed -i 's/20 \* unit/80 * unit/' "$1/bench.c"
}

# Runs the multi-line shell blocks of an example.
run_example() {
	awk "/(\\||sh ''')\$/ { match(\$0, /^ */); indent = RLENGTH; inside = 1; next }
		inside { match(\$0, /^ */); if (RLENGTH > indent) print; else inside = 0 }" \
		"$ROOT/samples/ci/$1" >commands
	run -1 env -u MAKEFLAGS -u CFLAGS bash -c "$(sed 's/.*/& || status=$?/' commands; echo 'exit $''status')"
	contains "$output" 'Regression: leaf_20 is slower'
	[[ -s fg-report/junit.xml ]]
}

@test "the commands take turns, get no input, and never write into the report" {
	local spin='awk "BEGIN { for (i = 0; i < 2000000; i++) x += i }"'
	echo input | fg-diff --run "cat; echo old | tee -a order; $spin" "echo new >>order; $spin" \
		--repeat 3 --keep kept --format json >result.json
	equal "$(xargs <order)" 'old new new old old new'
	python3 -m json.tool result.json >/dev/null
	equal "$(fg-diff --before kept/before-* --after kept/after-* --format json)" "$(<result.json)"
	run -2 fg-diff --run true true --keep kept
	contains "$output" 'from an earlier comparison'
}

@test "a command that fails is no measurement" {
	run -2 fg-diff --run 'exit 7' true
	contains "$output" "'exit 7': it exited with status 7"
}

@test "a command that gives no sample is told why, in terms of fg-diff's flags" {
	run -2 fg-diff --run 'sleep .1' 'sleep .3' -F 1
	contains "$output" "'sleep .1': it used too little CPU time"
	contains "$output" 'fg-record --wall'
	run -2 fg-diff --run true true -F 1 -e task-clock
	contains "$output" "'true': it gave no sample of task-clock"
}

@test "the GitHub Actions example catches a regression" {
	need git make
	make_project new
	git clone -q new old
	GITHUB_STEP_SUMMARY=summary run_example github-actions.yml
	contains "$(<summary)" '### Regression'
}

@test "the GitHub Actions example passes actionlint" {
	need actionlint
	actionlint "$ROOT/samples/ci/github-actions.yml"
}

@test "the GitLab example catches a regression" {
	need git make
	make_project .
	CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD run_example gitlab-ci.yml
}

@test "the Jenkins example catches a regression" {
	need git make
	make_project .
	run_example Jenkinsfile
}
