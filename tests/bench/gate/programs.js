// Builds the programs that the gate is measured on, and gives the commands that run them.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../../..', import.meta.url));
const harnesses = join(root, 'tests/programs/harnesses');
const fixedWork = join(root, 'tests/programs/fixed_work');
const python = process.env.FG_TEST_PYTHON ?? 'python3';

const JMH_JARS = [
	'org.openjdk.jmh:jmh-core:1.37',
	'org.openjdk.jmh:jmh-generator-annprocess:1.37',
	'net.sf.jopt-simple:jopt-simple:5.0.4',
	'org.apache.commons:commons-math3:3.6.1',
];

function run(folder, program, ...words) {
	mkdirSync(folder, { recursive: true });
	execFileSync(program, words, { cwd: folder, stdio: 'pipe' });
}

function copied(folder, source) {
	const name = source.split('/').pop();
	cpSync(source, join(folder, name), { recursive: true, preserveTimestamps: true });
	return name;
}

export function mix(folder) {
	run(
		folder,
		'cc',
		'-O2',
		'-g',
		copied(folder, join(root, 'samples/workloads/mix.c')),
		'-o',
		'mix',
	);
	return `${folder}/mix`;
}

export function googleBenchmark(folder, extra, ...flags) {
	const program = `bench-${extra}${flags.join('')}`;
	const source = join(harnesses, 'timed_bench.cpp');
	run(
		folder,
		'c++',
		'-O2',
		'-g',
		`-DEXTRA=${extra}`,
		...flags,
		source,
		'-lbenchmark',
		'-o',
		program,
	);
	return `${folder}/${program}`;
}

const withExtra = (command) => [command, `EXTRA=100 ${command}`];

// Each gives the commands before and after, of which the second makes one function twice as slow.
export const HARNESSES = {
	'Google Benchmark': (folder) =>
		[0, 100].map((extra) => `${googleBenchmark(folder, extra)} --benchmark_min_time=0.05`),
	'go test'(folder) {
		run(join(harnesses, 'go'), 'go', 'test', '-c', '-o', `${folder}/go.test`);
		return withExtra(`${folder}/go.test -test.bench . -test.benchtime 0.05s`);
	},
	'pytest-benchmark'(folder) {
		const name = copied(folder, join(harnesses, 'test_shop.py'));
		run(folder, python, '-c', 'import pytest_benchmark');
		return withExtra(
			`${python} -m pytest -v ${folder}/${name} -k order --benchmark-max-time=0.2`,
		);
	},
	Criterion(folder) {
		const project = join(folder, copied(folder, join(harnesses, 'criterion')));
		const built = join(project, 'target/release/deps');
		run(project, 'cargo', 'bench', '--no-run');
		const program = readdirSync(built).find((name) => /^shop-\w+$/.test(name));
		return withExtra(
			`CRITERION_HOME=${folder}/results ${built}/${program} --bench ` +
				'--warm-up-time 0.02 --measurement-time 0.05 --nresamples 1001 --sample-size 20',
		);
	},
	JMH(folder) {
		for (const jar of existsSync(`${folder}/jars`) ? [] : JMH_JARS)
			run(
				folder,
				'mvn',
				'-q',
				'dependency:copy',
				`-Dartifact=${jar}`,
				'-DoutputDirectory=jars',
			);
		run(folder, 'javac', '-cp', 'jars/*', '-d', 'classes', join(harnesses, 'Shop.java'));
		return withExtra(
			`java -cp '${folder}/classes:${folder}/jars/*' org.openjdk.jmh.Main order ` +
				'-f 1 -wi 2 -i 2 -w 100ms -r 100ms',
		);
	},
};

// Each builds the same source in the given folder.
export const LANGUAGES = {
	C: mix,
	Go(folder) {
		run(folder, 'go', 'build', copied(folder, join(fixedWork, 'orders.go')));
		return `${folder}/orders`;
	},
	Node: (folder) => `node ${folder}/${copied(folder, join(fixedWork, 'orders.js'))}`,
	Python: (folder) => `${python} ${folder}/${copied(folder, join(fixedWork, 'orders.py'))}`,
	Java(folder) {
		run(folder, 'javac', copied(folder, join(fixedWork, 'Orders.java')));
		return `java -cp ${folder} Orders`;
	},
};
