// Making elements. Text only ever enters as a text node, never as markup.

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
	for (const name in attributes) element.setAttribute(name, String(attributes[name]));
	element.append(...children);
	return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function html(name, attributes = {}, ...children) {
	const element = document.createElementNS('http://www.w3.org/1999/xhtml', name);
	return fill(/** @type {HTMLElementTagNameMap[Name]} */ (element), attributes, children);
}

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function svg(name, attributes = {}, ...children) {
	return fill(document.createElementNS('http://www.w3.org/2000/svg', name), attributes, children);
}

/**
 * @param {string} label
 * @param {string} hint
 * @param {() => void} act
 */
export function button(label, hint, act) {
	const element = html('button', { type: 'button', title: hint }, label);
	element.addEventListener('click', act);
	return element;
}

/** @param {number} colour */
export function cssColour(colour) {
	return `#${colour.toString(16).padStart(6, '0')}`;
}

/**
 * Black or white, as in render/colour/colour.c.
 * @param {number} fill
 */
export function inkOn(fill) {
	const luminance = [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
		const value = ((fill >> (16 - 8 * i)) & 255) / 255;
		return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
	}, 0);
	return (luminance + 0.05) / 0.05 > 4.58 ? '#000' : '#fff';
}
