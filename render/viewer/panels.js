// The tables under the graph: all functions, and the selected one's callers and callees.
import { changeOf, percentText, sideText } from './details.js';
import { button, html } from './dom.js';
import { Functions } from './functions.js';
/** @import { Entry } from './functions.js' */
/** @import { Session } from './session.js' */

const PAGE_ROWS = 100;
// In a larger tree the tables wait for a pause, so that zooming and the keys stay quick.
const LARGE_TREE = 200000;

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {(entry: Entry) => number} value
 * @property {(value: number) => string} text
 * @property {boolean} [isShare]
 */

/**
 * @param {Session} session
 * @param {'self' | 'total'} field
 * @param {string} heading
 * @returns {Column[]} the one to sort by comes last
 */
function weightColumns({ settings, source }, field, heading) {
	/** @param {number} weight */
	const text = (weight) => sideText(weight, { ...settings.unit, name: '' });
	if (source.self.length === 1) {
		return [
			{ heading, value: (entry) => entry[field][0], text },
			{
				heading: `${heading} %`,
				value: (entry) => entry[field][0] / settings.fullWeight,
				text: percentText,
				isShare: true,
			},
		];
	}
	return [
		{ heading: `${heading} before`, value: (entry) => entry[field][0], text },
		{ heading: 'after', value: (entry) => entry[field][1], text },
		{
			heading: 'change',
			value: (entry) => changeOf(entry[field][0], entry[field][1]),
			text: (change) => (change > 0 ? '+' : change < 0 ? '-' : '') + text(Math.abs(change)),
		},
	];
}

class Table {
	/**
	 * @param {Session} session
	 * @param {string} heading of the names
	 * @param {Column[]} columns
	 * @param {number} sortBy
	 * @param {(id: number) => void} choose
	 */
	constructor(session, heading, columns, sortBy, choose) {
		this.session = session;
		this.names = session.frames.names;
		this.heading = heading;
		this.columns = columns;
		this.sortBy = sortBy;
		this.flipped = false;
		this.choose = choose;
		this.limit = PAGE_ROWS;
		this.chosen = -1;
		/** @type {Entry[]} */
		this.entries = [];
		this.element = html('div', { class: 'fg-panel', role: 'region', 'aria-label': heading });
	}

	/** @param {Entry[]} entries */
	show(entries) {
		const { names } = this;
		const value = this.columns[this.sortBy]?.value;
		this.entries = entries.sort((a, b) =>
			value
				? value(b) - value(a)
				: names[a.id] < names[b.id]
					? -1
					: Number(names[a.id] > names[b.id]),
		);
		if (this.flipped) entries.reverse();
		this.limit = PAGE_ROWS;
		this.draw();
	}

	/**
	 * @param {string} heading
	 * @param {number} index
	 */
	headingCell(heading, index) {
		const sort = () => {
			this.flipped = this.sortBy === index && !this.flipped;
			this.sortBy = index;
			this.show(this.entries);
			this.element.querySelectorAll('th')[index].querySelector('button')?.focus();
		};
		const ascending = this.flipped !== (index === this.columns.length);
		const order = index !== this.sortBy ? 'none' : ascending ? 'ascending' : 'descending';
		return html('th', { 'aria-sort': order }, button(heading, `Sort by ${heading}`, sort));
	}

	/** @param {Entry} entry */
	row(entry) {
		const name = this.names[entry.id];
		const cells = this.columns.map(({ value, text, isShare }) => {
			const cell = html('td', {}, text(value(entry)));
			if (isShare) cell.style.setProperty('--fg-share', percentText(value(entry)));
			return cell;
		});
		const link = button(this.session.listNameOf(entry.id), name, () => this.choose(entry.id));
		return html(
			'tr',
			{ 'aria-selected': String(entry.id === this.chosen) },
			...cells,
			html('td', {}, link),
		);
	}

	draw() {
		const headings = [...this.columns.map(({ heading }) => heading), this.heading];
		const rest = this.entries.length - this.limit;
		const showMore = () => {
			this.limit += 5 * PAGE_ROWS;
			this.draw();
		};
		this.element.replaceChildren(
			html(
				'table',
				{},
				html(
					'thead',
					{},
					html('tr', {}, ...headings.map((text, i) => this.headingCell(text, i))),
				),
				html(
					'tbody',
					{},
					...this.entries.slice(0, this.limit).map((entry) => this.row(entry)),
				),
			),
			...(rest > 0
				? [button(`${rest.toLocaleString('en')} more`, 'List more', showMore)]
				: []),
		);
	}
}

/** @param {Session} session */
export function makePanels(session) {
	const functions = new Functions(session.frames);
	/** @param {number} id */
	const choose = (id) => session.reveal(functions.widestRow(session.tree, id));
	const self = weightColumns(session, 'self', 'Self');
	const total = weightColumns(session, 'total', 'Total');
	const list = new Table(session, 'Function', [...self, ...total], self.length - 1, choose);
	const callers = new Table(session, 'Callers', total, total.length - 1, choose);
	const callees = new Table(session, 'Callees', total, total.length - 1, choose);
	const hint = html(
		'div',
		{ class: 'fg-hint fg-in-quiet' },
		'Select a function to see its callers and callees.',
	);
	let entries = functions.all(session.stacks);

	const filter = () => list.show(entries.filter(({ id }) => session.matches?.frames[id] ?? true));
	const relate = () => {
		const id = session.selected > 0 ? functions.idOf[session.tree.frame[session.selected]] : -1;
		list.chosen = id;
		list.draw();
		hint.hidden = id >= 0;
		callers.element.hidden = callees.element.hidden = id < 0;
		if (id < 0) return;
		callers.show(functions.callers(session.stacks, id));
		callees.show(functions.callees(session.stacks, id));
	};
	session.addEventListener('tree', () => (entries = functions.all(session.stacks)));
	session.addEventListener('search', filter);
	let waiting = 0;
	session.addEventListener('select', () => {
		if (session.stacks.count < LARGE_TREE) return relate();
		clearTimeout(waiting);
		waiting = setTimeout(relate, 150);
	});
	filter();
	relate();
	return html(
		'div',
		{ class: 'fg-panels' },
		list.element,
		html('div', { class: 'fg-relatives' }, hint, callers.element, callees.element),
	);
}
