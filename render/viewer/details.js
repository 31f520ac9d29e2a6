// Weights and tooltips as people read them. Mirrors lib/profile/amount.c and render/figure/details.c.

/** @param {string} number */
function groupDigits(number) {
	return number.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

/**
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
	return (Math.floor(value * 10 ** decimals + 0.5) / 10 ** decimals).toFixed(decimals);
}

/**
 * @param {number} value
 * @param {number} digits
 */
function significant(value, digits) {
	let decimals = 0;
	while (value > 0 && decimals < 15 && value * 10 ** decimals < 10 ** (digits - 1)) decimals++;
	return groupDigits(
		fixed(value, decimals)
			.replace(/(\.\d*?)0*$/, '$1')
			.replace(/\.$/, ''),
	);
}

/**
 * @param {number} weight
 * @param {Unit} unit
 */
export function amountText(weight, { dimension, factor, name }, digits = 11) {
	let value = weight * factor;
	if (dimension === 'count') {
		const noun = value === 1 && name === 'samples' ? 'sample' : name;
		return significant(value, digits) + (noun && ` ${noun}`);
	}
	const isTime = dimension === 'time';
	const symbols = isTime ? ['ns', '\u00b5s', 'ms', 's'] : ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
	const step = isTime ? 1000 : 1024;
	for (; value >= step - 0.5 && symbols.length > 1; symbols.shift()) value /= step;
	return significant(value, 3) + (value > 0 ? ` ${symbols[0]}` : '');
}

/**
 * @param {number} share
 * @param {number} decimals
 */
export function percentText(share, decimals = 2) {
	return `${fixed(share * 100, decimals)}%`;
}

/**
 * Means and shares are rounded, so sums that should be equal differ in their last digits.
 * @param {number} before
 * @param {number} after
 */
export function changeOf(before, after) {
	const distance = Math.abs(after - before);
	return distance < 0.01 && distance <= 1e-5 * before ? 0 : after - before;
}

/**
 * Means and shares have long fractions that say nothing.
 * @param {number} weight
 * @param {Unit} unit
 */
export function sideText(weight, unit) {
	return amountText(weight, unit, Math.abs(weight - Math.round(weight)) < 1e-9 * weight ? 11 : 3);
}

/**
 * @param {number} before
 * @param {number} after
 * @param {Unit} unit
 */
function changeText(before, after, unit) {
	const unnamed = { ...unit, name: '' };
	const sides = `${sideText(before, unnamed)} \u2192 ${sideText(after, unit)}`;
	const change = Math.abs(changeOf(before, after));
	if (change === 0) return `${sides}, unchanged`;
	const sign = after > before ? '+' : '-';
	const relative = !before ? 'new' : !after ? 'removed' : sign + percentText(change / before, 1);
	return `${sides}, ${sign}${sideText(change, unnamed)}, ${relative}`;
}

/**
 * @param {number[]} weights one, or before and after
 * @param {Settings} settings
 */
export function weightsText(weights, { unit, fullWeight }) {
	if (weights.every((weight) => weight === 0)) return '0';
	if (weights.length > 1) return changeText(weights[0], weights[1], unit);
	return `${amountText(weights[0], unit)}, ${percentText(weights[0] / fullWeight)}`;
}

/**
 * What follows a name in its tooltip.
 * @param {Tree} tree
 * @param {number} row
 * @param {boolean} reversed
 * @param {Settings} settings
 */
export function rowDetails(tree, row, reversed, settings) {
	/** @param {Float64Array[]} columns */
	const text = (columns) =>
		weightsText(
			columns.map((column) => column[row]),
			settings,
		);
	if (reversed && tree.depth[row] !== 1) return `(${text(tree.total)})`;
	return `(${text(tree.total)}; self ${text(reversed ? tree.total : tree.self)})`;
}
