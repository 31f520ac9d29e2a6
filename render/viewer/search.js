/**
 * Text that is no regular expression, such as half of `operator(`, is searched as it stands.
 * @param {Tree} tree
 * @param {string[]} names
 * @param {View} view
 * @returns {Matches | undefined}
 */
export function findMatches(tree, names, { search, ignoreCase }) {
	if (!search) return undefined;
	const source = search.replace(/^\(\?i\)/, '');
	const flags = ignoreCase || source !== search ? 'i' : '';
	let pattern;
	let isLiteral = false;
	try {
		pattern = new RegExp(source, flags);
	} catch {
		pattern = new RegExp(source.replace(/\W/g, '\\$&'), flags);
		isLiteral = true;
	}

	const frames = Uint8Array.from(names, (name) => Number(pattern.test(name)));
	const before = new Uint32Array(tree.count + 1);
	const totals = tree.total[tree.total.length - 1];
	const rows = [];
	let weight = 0;
	for (let row = 1, countedTo = 0; row < tree.count; row++) {
		const matches = frames[tree.frame[row]];
		before[row + 1] = before[row] + matches;
		if (!matches || row < countedTo || tree.width[row] === 0) continue;
		rows.push(row);
		weight += totals[row];
		countedTo = tree.end[row];
	}
	rows.sort((a, b) => tree.width[b] - tree.width[a]);
	return { frames, before, rows, weight, isLiteral };
}
