// Measures how often fg-diff's gate is right, on fresh runs, and prints rows of a Markdown table.
// Usage: node tests/bench/gate/run.js [CASE...]
//   CASE            harnesses, suite, together-all, together-one, turns or equal (all of them)
//   TRIES           comparisons for each row (10)
//   POOL            rounds that are recorded for each row of equal code (20)
//   ONLY            a pattern that a row's harness or language must match
//   BUSY=1          keep one CPU busy meanwhile
//   FG_TEST_PYTHON  a Python with pytest-benchmark
//   FG_BIN, CACHE   the tools' folder, and where the programs are built (build/gate)
import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { googleBenchmark, HARNESSES, LANGUAGES, mix } from './programs.js';

const tool = resolve(process.env.FG_BIN ?? 'bin', 'fg-diff');
const cache = resolve(process.env.CACHE ?? 'build/gate');
const tries = Number(process.env.TRIES ?? 10);
const poolSize = Number(process.env.POOL ?? 20);
const DRAWS = 300;
let seed = 2026;

function compare(...words) {
	const done = spawnSync(tool, ['-q', '--format', 'json', ...words], {
		cwd: cache,
		encoding: 'utf8',
		maxBuffer: 1 << 28,
	});
	if (done.status !== 0) throw new Error(done.stderr.slice(-1000));
	return JSON.parse(done.stdout);
}

// Gives the result, with the files of each round.
function record(label, commands, flags) {
	const folder = join(cache, 'runs', label.replace(/\W+/g, '-'));
	const start = Date.now();
	rmSync(folder, { recursive: true, force: true });
	const result = compare('--run', ...commands, ...flags, '--keep', folder);
	const rounds = readdirSync(folder)
		.filter((name) => name.startsWith('before'))
		.map((name) => [name, name.replace('before', 'after')].map((file) => join(folder, file)));
	return { ...result, rounds, seconds: (Date.now() - start) / 1000 };
}

function judge(rounds, flags = [], [before, after] = [0, 1]) {
	const side = (index) => rounds.map((round) => round[index]);
	return compare(...flags, '--before', ...side(before), '--after', ...side(after));
}

function drawFive(pool, flags) {
	return Array.from({ length: DRAWS }, () => {
		const left = [...pool];
		const next = () => left.splice((seed = (seed * 48271) % 2147483647) % left.length, 1)[0];
		return judge(Array.from({ length: 5 }, next), flags);
	});
}

const fails = (result) => result.verdict === 'regression';
const namesFirst = (name) => (result) => result.regressions[0]?.name.includes(name);
const count = (results, test) => `${results.filter(test).length} of ${results.length}`;
const share = (results, test) =>
	`${((100 * results.filter(test).length) / results.length).toFixed(1)} %`;
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

function measure(label, commands, flags, test) {
	const results = Array.from({ length: tries }, (_, i) =>
		record(`${label} ${i}`, commands, flags),
	);
	const rounds = median(results.map((result) => result.rounds.length));
	const seconds = median(results.map((result) => result.seconds));
	row(label, count(results, test), `${rounds} rounds, ${seconds.toFixed(0)} s`);
	return results;
}

function measureTogether(change, flags, test) {
	const program = mix(cache);
	const label = `Together, mix ${change}`;
	const commands = [program, `${program} ${change}`];
	const results = measure(label, commands, ['--together', '--repeat', '5', ...flags], test);
	const pool = results.flatMap((result) => result.rounds);
	row(`${label}, resampled`, share(drawFive(pool, flags), test), '');
}

// A case whose programs cannot be built here is skipped.
function built(label, build) {
	if (!new RegExp(process.env.ONLY ?? '').test(label)) return null;
	try {
		return build();
	} catch (error) {
		row(
			label,
			'skipped',
			String(error.stderr ?? error.message)
				.trim()
				.split('\n')
				.pop(),
		);
		return null;
	}
}

const CASES = {
	harnesses() {
		for (const [name, build] of Object.entries(HARNESSES)) {
			const commands = built(name, () => build(join(cache, 'harnesses')));
			if (!commands) continue;
			const culprit = name === 'Google Benchmark' ? 'kernel_2' : 'price';
			const results = measure(`${name}, twice as slow`, commands, [], namesFirst(culprit));
			const reversed = results.map((result) => judge(result.rounds, [], [1, 0]));
			row(
				`${name}, the same runs reversed`,
				count(reversed, (result) => !fails(result)),
				'',
			);
		}
	},
	suite() {
		const build = (extra) =>
			`${googleBenchmark(cache, extra, '-DTWENTY')} --benchmark_min_time=0.02`;
		const commands = built('One of 20', () => [0, 10].map(build));
		const namesIt = ({ benchmarks: [worst] }) =>
			worst.name === 'BM_case_2' && worst.status === 'slower';
		for (const flags of commands ? [[], ['--together']] : [])
			measure(`One of 20 is 10 % slower ${flags}`, commands, flags, namesIt);
	},
	'together-all'() {
		const isNearThree = (result) =>
			fails(result) && Math.abs(result.program.change_percent - 3) <= 1;
		measureTogether('all 3', ['--min-change', '2%'], isNearThree);
	},
	'together-one'() {
		measureTogether('hash_keys 20', [], namesFirst('hash_keys'));
	},
	turns() {
		const program = mix(cache);
		measure('mix all 15', [program, `${program} all 15`], [], fails);
		measure(
			'mix hash_keys 20',
			[program, `${program} hash_keys 20`],
			[],
			namesFirst('hash_keys'),
		);
	},
	equal() {
		for (const [name, build] of Object.entries(LANGUAGES)) {
			const commands = built(name, () =>
				['old', 'new'].map((side) => build(join(cache, side))),
			);
			for (const flags of commands ? [[], ['--together']] : []) {
				const label = `Equal ${name} ${flags}`;
				const all = record(label, commands, [...flags, '--repeat', String(poolSize)]);
				row(
					label,
					`${share(drawFive(all.rounds, []), fails)} fail`,
					`all rounds: ${all.verdict}`,
				);
			}
		}
	},
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES);
const unknown = chosen.find((name) => !(name in CASES));
if (unknown) throw new Error(`no case is called ${unknown}; choose from ${Object.keys(CASES)}`);
mkdirSync(cache, { recursive: true });
// The loop ends by itself if this process is killed.
const loop = 'while kill -0 $PPID; do i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; done';
const neighbour = process.env.BUSY ? spawn('sh', ['-c', loop], { stdio: 'ignore' }) : null;
try {
	for (const name of chosen) CASES[name]();
} finally {
	neighbour?.kill();
}
