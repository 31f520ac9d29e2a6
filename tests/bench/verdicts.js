// Measures how often fg-diff is right, by comparing random draws of labelled runs.
// Usage: node tests/bench/verdicts.js RUNS_DIR RUNS_A_SIDE [DRAWS [SEED]]
// RUNS_DIR holds PROGRAM-base/*.folded, and PROGRAM-CHANGE/*.folded for the changes below.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CULPRITS = {
	server: {
		big50: 'hash_keys',
		big20: 'hash_keys',
		huge300: 'hash_keys',
		small100: 'crc_block',
		swap: 'validate_utf8',
		spread30: 'stage_compute',
		all15: '',
	},
	batch: {
		big50: 'edit_distance',
		big20: 'edit_distance',
		small100: 'tokenize',
		mem50: 'chase_big',
		swap: 'validate_utf8',
		all15: '',
	},
	python: {},
};

const [folder, ...numbers] = process.argv.slice(2);
const [size, draws = 200, seed = 1] = numbers.map(Number);
const tool = join(
	process.env.FG_BIN ?? fileURLToPath(new URL('../../bin', import.meta.url)),
	'fg-diff',
);
let state = seed;

function draw(name, count) {
	const files = readdirSync(join(folder, name)).sort();
	return Array.from({ length: count }, () => {
		state = (state * 48271) % 2147483647;
		return join(folder, name, files.splice(state % files.length, 1)[0]);
	});
}

// Prints how often each of `tests` holds.
function measure(label, count, pick, tests) {
	const results = Array.from({ length: count }, () => {
		const [before, after] = pick();
		return JSON.parse(
			execFileSync(tool, ['--format', 'json', '--before', ...before, '--after', ...after]),
		);
	});
	const rates = Object.entries(tests).map(
		([name, test]) => `${name} ${((100 * results.filter(test).length) / count).toFixed(1)}%`,
	);
	console.log(label.padEnd(26), rates.join(', '));
}

const alarms = {
	blamed: (result) => result.regressions.length > 0,
	'gate fails': (result) => result.verdict === 'regression',
	inconclusive: (result) => result.verdict === 'inconclusive',
};

for (const [program, changes] of Object.entries(CULPRITS)) {
	const base = `${program}-base`;
	measure(
		`${program} unchanged`,
		5 * draws,
		() => {
			const runs = draw(base, 2 * size);
			return [runs.slice(0, size), runs.slice(size)];
		},
		alarms,
	);
	for (const [change, culprit] of Object.entries(changes)) {
		const changed = `${program}-${change}`;
		if (!existsSync(join(folder, changed))) continue;
		measure(changed, draws, () => [draw(base, size), draw(changed, size)], {
			named: (result) => result.regressions.some(({ name }) => name === culprit),
			first: (result) => result.changes[0].name === culprit,
			'gate fails': alarms['gate fails'],
		});
		if (change !== 'swap')
			measure(
				`${changed} undone`,
				draws,
				() => [draw(changed, size), draw(base, size)],
				alarms,
			);
	}
}
