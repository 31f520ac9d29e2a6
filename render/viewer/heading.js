// The title, remarks and legend, and the colours of everything around the frames.
import { cssColour, html } from './dom.js';
/** @import { Session } from './session.js' */

/**
 * @param {string} meaning
 * @param {string[]} shades
 */
function legendEntry(meaning, shades) {
	const stripes = shades.map((shade) => {
		const stripe = html('i');
		stripe.style.background = shade;
		return stripe;
	});
	return html('span', {}, html('span', { class: 'fg-swatch' }, ...stripes), meaning);
}

/** @param {Session} session */
export function makeHeading(session) {
	const { title, remarks, legend, traceMeaning, guide, viewGuides, reversedGuide } =
		session.settings;
	const lines = remarks.map(({ text, role }) => html('div', { class: `fg-in-${role}` }, text));
	session.addEventListener('tree', () => {
		const { widths, reversed } = session.view;
		lines[guide].textContent =
			`${viewGuides[widths] ?? ''} ${reversed ? reversedGuide : ''}`.trim();
	});
	const traces = legendEntry(traceMeaning, ['var(--fg-trace)']);
	session.addEventListener('paint', () => {
		traces.style.visibility = session.layout.places.some((place) => place.isTrace)
			? ''
			: 'hidden';
	});
	return html(
		'div',
		{ class: 'fg-heading' },
		html('div', { class: 'fg-title', role: 'heading', 'aria-level': 2 }, title),
		...lines,
		html(
			'div',
			{ class: 'fg-legend' },
			...legend.map(({ meaning, shades }) => legendEntry(meaning, shades.map(cssColour))),
			traces,
		),
	);
}

/**
 * @param {HTMLElement} root
 * @param {Session} session
 */
export function followTheme(root, session) {
	const { theme, darkTheme, font } = session.settings;
	const prefersDark = matchMedia('(prefers-color-scheme: dark)');
	const apply = () => {
		const { dark, colours } = (prefersDark.matches && darkTheme) || theme;
		root.style.colorScheme = dark ? 'dark' : 'light';
		for (const role in colours)
			root.style.setProperty(`--fg-${role}`, cssColour(colours[role]));
		session.emit('theme');
	};
	root.style.setProperty('--fg-code', font.family);
	prefersDark.addEventListener('change', apply);
	apply();
}
