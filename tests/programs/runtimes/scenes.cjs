// Usage: node scenes.cjs SCENE. Each scene spends under a second where its name says.
const { isMainThread, Worker } = require('node:worker_threads');
const { deflateSync } = require('node:zlib');

function repeat(work, milliseconds = 600) {
	for (const end = Date.now() + milliseconds; Date.now() < end;) work();
}

function checksum(x) {
	for (let i = 0; i < 60; i++) x = (x * 1.0001 + i) % 1000003.5; // The hot line.
	return x;
}

function price() {
	let sum = 0;
	for (let i = 0; i < 500; i++) sum += checksum(i);
	return sum;
}

const data = require('node:crypto').randomBytes(1 << 13);

const scenes = {
	inlining: () => repeat(price),
	// Closures that die young. Only one compresses, and only the other sorts.
	closures() {
		repeat(() => {
			const junk = Array.from({ length: 3000 }, (_, i) => ({ key: (i * 7919) % 3001 }));
			(function squeeze() {
				deflateSync(data);
			})();
			(function arrange() {
				junk.sort(function byKey(a, b) {
					return a.key - b.key;
				});
			})();
		});
	},
	// It needs --allow-natives-syntax. While leaf runs, the code of its callers is thrown away.
	deoptimised() {
		const tell = (intrinsic, target) => new Function('f', `%${intrinsic}(f)`)(target);
		function leaf(last) {
			if (last) tell('DeoptimizeFunction', outer);
			if (last) repeat(price, 400);
			return 1;
		}
		function middle(last) {
			return leaf(last) + 1;
		}
		function outer(last) {
			return middle(last) + 1;
		}
		tell('NeverOptimizeFunction', leaf);
		for (const each of [outer, middle]) tell('PrepareFunctionForOptimization', each);
		for (let i = 0; i < 100; i++) outer(false);
		tell('OptimizeFunctionOnNextCall', outer);
		outer(false);
		outer(true);
	},
	async worker() {
		await null;
		if (isMainThread) new Worker(__filename, { argv: ['worker'] });
		else repeat(price);
	},
	waits: function slowDatabase() {
		require('node:child_process').execFileSync('sleep', ['0.3']);
	},
	forever() {
		repeat(price, 200);
		console.log('ready');
		repeat(price, Infinity);
	},
};

scenes[process.argv[2]]();
