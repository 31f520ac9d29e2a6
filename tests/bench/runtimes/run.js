// Runs one program alone, under fg-record and under its language's usual profiler, all at 997 Hz.
// It prints a row of a Markdown table: how much each slows it, and how far the two agree.
// Usage: node tests/bench/runtimes/run.js RUNTIME ARGUMENT...
//   RUNS            of each kind, in turns (5)
//   FG_BIN          the tools' folder
//   ASYNC_PROFILER  the path of libasyncProfiler.so; py-spy and rbspy must be on PATH
//   VERBOSE=1       also list the ten hottest functions
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';

const [runtime, ...words] = process.argv.slice(2);
const tool = (name) => resolve(process.env.FG_BIN ?? 'bin', name);
const folder = mkdtempSync(join(tmpdir(), 'fg-bench-'));
const [ours, theirs] = ['ours', 'theirs'].map((name) => join(folder, name));

// `key` gives a frame's function in words that both tools share, or nothing for a native frame.
const keyBy = (pattern) => (frame) => frame.match(pattern)?.slice(1).filter(Boolean).join(' ');
const PEERS = {
	python: {
		name: 'py-spy',
		command: ['py-spy', 'record', '-r', '997', '-f', 'raw', '-o', theirs, '--', runtime],
		key: keyBy(/^(?:py::)?(?:[^: ]*\.)?([^.: ]+)(?::| \()(?:[^()]*\/)?([^/:()]+(?:\.py|>))/),
	},
	java: {
		name: 'async-profiler',
		command: [
			runtime,
			`-agentpath:${process.env.ASYNC_PROFILER}=start,interval=1003us,cstack=no,collapsed,file=${theirs}`,
		],
		key: keyBy(/^(?:[\w$]+[./])*([A-Z][\w$]*\.[\w$<>]+)(?:_\[.\])?$/),
	},
	node: {
		name: 'node --cpu-prof',
		command: [
			runtime,
			'--cpu-prof',
			'--cpu-prof-interval=1003',
			`--cpu-prof-dir=${folder}`,
			'--cpu-prof-name=theirs',
		],
		flags: ['--lines'],
		key: keyBy(
			/^(?:\(anonymous |(?:JS:|(?!JS:))(?:\S*\.)?([\w$]*)[ :])(?:\S*\/)?([^/: ]+\.[cm]?js):/,
		),
		// Its profile has the collector apart from the function that caused it.
		apart: /garbage collector|Heap::(?:CollectGarbage|PerformGarbageCollection)/,
	},
	ruby: {
		name: 'rbspy',
		command: [
			...['rbspy', 'record', '-s', '-r', '997', '--format', 'collapsed'],
			...['--raw-file', `${theirs}.raw`, '-f', theirs, '--', runtime],
		],
		key: keyBy(
			/^(?:rb::)?(?:block (?:\(.*?\) )?in )?(?:\S*[#.])?(\S+?)(?::| - )(?:.*\/)?([^/:]+\.rb)/,
		),
	},
};
const peer = PEERS[basename(runtime).match(/^[a-z]+/)[0]];

function seconds(program, ...rest) {
	const start = performance.now();
	const { error } = spawnSync(program, rest, { stdio: 'ignore' });
	if (error) throw error;
	return (performance.now() - start) / 1000;
}

function stacksOf(file, flags = []) {
	const done = spawnSync(tool('fg-collapse'), ['-q', ...flags, file], {
		encoding: 'utf8',
		maxBuffer: 1 << 30,
	});
	if (done.status !== 0) throw new Error(done.stderr);
	return [...done.stdout.matchAll(/^([^#].*) ([\d.]+)$/gm)].map(([, stack, weight]) => ({
		stack,
		weight: Number(weight),
	}));
}

const total = (stacks) => stacks.reduce((sum, { weight }) => sum + weight, 0);
const having = (stacks, pattern) => stacks.filter(({ stack }) => pattern.test(stack));
const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)} %`;

// A stack counts for its innermost function of the language.
function sharesOf(stacks) {
	const shares = new Map();
	for (const { stack, weight } of stacks) {
		const key = stack.split(';').map(peer.key).findLast(Boolean);
		if (key && !peer.apart?.test(stack)) shares.set(key, (shares.get(key) ?? 0) + weight);
	}
	const all = [...shares.values()].reduce((a, b) => a + b);
	return new Map([...shares].map(([key, weight]) => [key, (100 * weight) / all]));
}

function largestDifference(...both) {
	const [a, b] = both.map(sharesOf);
	const hottest = (shares) => [...shares].sort((x, y) => y[1] - x[1]).slice(0, 10);
	const keys = [...new Set([a, b].flatMap(hottest).map(([key]) => key))];
	const rows = keys.map((key) => [key, a.get(key) ?? 0, b.get(key) ?? 0]);
	for (const [key, ...shares] of process.env.VERBOSE ? rows : [])
		console.error(...shares.map((share) => share.toFixed(1).padStart(5)), key);
	return Math.max(...rows.map(([, x, y]) => Math.abs(x - y)));
}

const ratios = { ours: [], theirs: [] };
const stacks = { ours: [], theirs: [] };
try {
	for (let run = 0; run < Number(process.env.RUNS ?? 5); run++) {
		const alone = seconds(runtime, ...words);
		seconds(tool('fg-record'), '-o', ours, runtime, ...words);
		// The recorder may write on after the program has ended.
		const [, elapsed] = readFileSync(ours)
			.subarray(-4096)
			.toString()
			.match(/elapsed=(\d+)/);
		ratios.ours.push(elapsed / 1e9 / alone);
		stacks.ours = stacks.ours.concat(stacksOf(ours));
		if (!peer) continue;
		ratios.theirs.push(seconds(...peer.command, ...words) / alone);
		stacks.theirs = stacks.theirs.concat(stacksOf(theirs, peer.flags));
	}
} finally {
	rmSync(folder, { recursive: true });
}
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1].toFixed(2);
const inLanguage = having(stacks.ours, /_\[j\]/);
const cells = [
	[runtime, ...words]
		.map((word) => basename(word))
		.join(' ')
		.slice(0, 40),
	percent(total(stacks.ours) - total(having(stacks.ours, /\[truncated\]/)), total(stacks.ours)),
	percent(total(having(inLanguage, /\[unknown \w+\]/)), total(inLanguage) || 1),
	median(ratios.ours),
	peer ? `${median(ratios.theirs)}, ${peer.name}` : '',
	peer ? largestDifference(stacks.ours, stacks.theirs).toFixed(1) : '',
];
console.log(`| ${cells.join(' | ')} |`);
