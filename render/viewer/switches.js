// The switches for reversed, icicle, order and thread.
import { percentText } from './details.js';
import { button, html } from './dom.js';
/** @import { Session } from './session.js' */

const MOST_THREADS = 500;

/**
 * @param {Session} session
 * @param {'reversed' | 'inverted' | 'byWeight'} key
 * @param {string} label
 * @param {string} hint
 */
function toggle(session, key, label, hint) {
	const element = button(label, hint, () => session.change({ [key]: !session.view[key] }));
	const update = () => element.setAttribute('aria-pressed', String(session.view[key]));
	session.addEventListener('view', update);
	update();
	return element;
}

/** @param {Session} session */
function threadMenu(session) {
	const { count, end, frame, width } = session.source;
	const roots = [];
	for (let row = 1; row < count; row = end[row]) if (width[row] > 0) roots.push(row);
	if (roots.length < 2) return [];
	const options = roots
		.sort((a, b) => width[b] - width[a])
		.slice(0, MOST_THREADS)
		.map((row) => {
			const label = `${session.frames.names[frame[row]]} (${percentText(width[row] / width[0], 1)})`;
			return html('option', { value: frame[row] }, label);
		});
	const menu = html(
		'select',
		{ 'aria-label': 'Thread' },
		html('option', { value: -1 }, 'All threads'),
		...options,
	);
	menu.addEventListener('change', () => session.change({ thread: Number(menu.value) }));
	session.addEventListener('view', () => (menu.value = String(session.view.thread)));
	return [menu];
}

/** @param {Session} session */
function widthMenu(session) {
	const options = Object.keys(session.settings.viewGuides).map((view) =>
		html('option', { value: view }, `Width: ${view}`),
	);
	const menu = html('select', { 'aria-label': 'Width' }, ...options);
	const update = () => (menu.value = session.view.widths);
	menu.addEventListener('change', () => session.change({ widths: menu.value }));
	session.addEventListener('view', update);
	update();
	return menu;
}

/** @param {Session} session */
export function makeSwitches(session) {
	const element = html('div', { class: 'fg-switches' });
	if (session.canChooseWidths) element.append(widthMenu(session));
	if (session.canRearrange) element.append(...threadMenu(session));
	if (session.canReverse) {
		element.append(
			toggle(
				session,
				'reversed',
				'Reversed',
				'Merge stacks from the leaf, to see who calls it',
			),
		);
	}
	element.append(toggle(session, 'inverted', 'Icicle', 'Put the root at the top'));
	if (session.canRearrange) {
		element.append(
			toggle(session, 'byWeight', 'By weight', 'Order siblings by weight, not by name'),
		);
	}
	return element;
}
