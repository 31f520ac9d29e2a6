/**
 * Text that finds nothing as a regular expression, such as `operator[]`, is searched as it stands.
 * @param {Tree} tree
 * @param {string[]} names
 * @param {View} view
 * @param {Settings} settings
 * @returns {Matches | undefined}
 */
export function findMatches(tree, names, { search, ignoreCase }, { highlight, highlighted }) {
	if (!search) return undefined;
	const source = search.replace(/^\(\?i\)/, '');
	const flags = ignoreCase || source !== search ? 'i' : '';
	const literal = new RegExp(source.replace(/\W/g, '\\$&'), flags);
	let pattern = literal;
	try {
		const typed = new RegExp(source, flags);
		if (names.some((name) => typed.test(name))) pattern = typed;
	} catch {
		// It is searched as plain text.
	}
	const isLiteral = pattern === literal;

	// --highlight is in PCRE's syntax, which differs in places, so its matches come ready-made.
	const isHighlight = search === highlight && !ignoreCase;
	const frames = Uint8Array.from(names, (name, frame) =>
		isHighlight ? highlighted[frame] : Number(pattern.test(name)),
	);
	const before = new Uint32Array(tree.count + 1);

	const rows = [];
	const weights = tree.total.map(() => 0);
	for (let row = 1, countedTo = 0; row < tree.count; row++) {
		const matches = frames[tree.frame[row]];
		before[row + 1] = before[row] + matches;
		if (!matches || row < countedTo) continue;
		if (tree.width[row] > 0) rows.push(row);
		for (let i = 0; i < weights.length; i++) weights[i] += tree.total[i][row];
		countedTo = tree.end[row];
	}
	rows.sort((a, b) => tree.width[b] - tree.width[a]);
	return { frames, before, rows, weights, isLiteral: isLiteral && !isHighlight };
}
