// Which rows are wide enough to draw at the current zoom, and where. Mirrors render/figure/layout.c.

const NARROWEST_TRACE = 0.5;

/**
 * Turns each place's depth into its level: lanes are stacked, with an empty level between two.
 * @param {Place[]} places
 * @param {Tree} tree
 * @returns {number} how many levels there are
 */
function stackLanes(places, { lane }) {
	/** @type {number[]} */
	const bases = [];
	for (const { row, level } of places) {
		const index = lane ? lane[row] : 0;
		bases[index] = Math.max(bases[index] ?? 0, level);
	}
	let next = 0;
	bases.forEach((height, index) => {
		bases[index] = next;
		next += height > 0 ? height + 1 : 0;
	});
	if (lane) for (const place of places) if (place.row > 0) place.level += bases[lane[place.row]];
	return Math.max(next, 1);
}

/**
 * @param {Tree} tree
 * @param {{start: number, width: number}} range the part of the tree's axis that fills `width`
 * @param {number} width
 * @param {number} minWidth
 * @param {number} maxDepth
 * @param {(trace: Place) => boolean} mustShow whether to widen a trace that is too narrow itself
 * @returns {Layout}
 */
export function layOut(tree, range, width, minWidth, maxDepth, mustShow) {
	const scale = width / range.width;
	/** @type {Place[]} */
	const places = [];
	/** @type {Place | undefined} */
	let trace;
	const endTrace = () => {
		if (trace && (trace.width >= NARROWEST_TRACE || mustShow(trace))) {
			places.push({ ...trace, width: Math.max(trace.width, NARROWEST_TRACE) });
		}
		trace = undefined;
	};

	for (let row = 0, next; row < tree.count; row = next) {
		const left = (tree.start[row] - range.start) * scale;
		const x = Math.max(left, 0);
		const right = left + tree.width[row] * scale;
		const shown =
			left >= 0 && right <= width ? tree.width[row] * scale : Math.min(right, width) - x;
		const level = tree.depth[row];
		next = tree.end[row];
		// Rounding leaves a hair of the zoomed row's neighbours inside the range.
		if (shown <= 0 || (shown < 1e-4 && (left < 0 || right > width))) continue;
		if (row === 0 || (shown >= minWidth && level <= maxDepth)) {
			endTrace();
			places.push({ row, end: row + 1, x, width: shown, level, isTrace: false });
			next = row + 1;
		} else if (
			trace?.level === level &&
			tree.lane?.[row] === tree.lane?.[trace.row] &&
			x - (trace.x + trace.width) < NARROWEST_TRACE
		) {
			trace.width = x + shown - trace.x;
			trace.end = next;
		} else {
			endTrace();
			trace = { row, end: next, x, width: shown, level, isTrace: true };
		}
	}
	endTrace();
	return { places, levelCount: stackLanes(places, tree), width };
}
