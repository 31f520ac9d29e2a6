// Hovering, clicking and dragging on the frames.
import { html } from './dom.js';
/** @import { Stage } from './stage.js' */

const LEAST_DRAG = 5;
// A click on a wide trace zooms to this share of the view, around the pointer.
const TRACE_ZOOM = 1 / 8;

/**
 * @param {Stage} stage
 * @param {MouseEvent} event
 */
function pointOf({ paper }, { clientX, clientY }) {
	const { left, top } = paper.getBoundingClientRect();
	return { x: clientX - left, y: clientY - top };
}

/**
 * @param {Stage} stage
 * @param {MouseEvent} event
 */
function placeAt(stage, event) {
	const { sheet, session } = stage;
	const { x, y } = pointOf(stage, event);
	return sheet?.places.find((place) => {
		const below = y - sheet.top(place.level);
		return (
			below >= 0 &&
			below < session.settings.rowHeight &&
			x >= place.x &&
			x < place.x + place.width
		);
	});
}

/**
 * @param {Stage} stage
 * @param {MouseEvent} event
 */
function click(stage, event) {
	const { session, painter, width } = stage;
	const row = painter.rowAt(event);
	if (event.target instanceof Element && event.target.closest('.fg-sheet a')) return;
	if (row >= 0) {
		session.change({ zoom: row });
		return session.select(row);
	}
	const trace = placeAt(stage, event);
	if (!trace) return;
	const shown = Math.min(trace.width, width * TRACE_ZOOM);
	const left = Math.min(
		Math.max(pointOf(stage, event).x - shown / 2, trace.x),
		trace.x + trace.width - shown,
	);
	session.zoomTo(left / width, (left + shown) / width);
}

/**
 * @param {Stage} stage
 * @param {(row: number) => void} hover
 */
export function followPointer(stage, hover) {
	const { paper, session, painter } = stage;
	const band = paper.appendChild(html('div', { class: 'fg-band', hidden: '' }));
	let pressedAt = NaN;
	/** @param {MouseEvent} event */
	const dragged = (event) => {
		const { x } = pointOf(stage, event);
		return (
			Math.abs(x - pressedAt) >= LEAST_DRAG && [
				Math.min(x, pressedAt),
				Math.max(x, pressedAt),
			]
		);
	};

	paper.addEventListener(
		'mousedown',
		(event) => (pressedAt = event.button ? NaN : pointOf(stage, event).x),
	);
	paper.addEventListener('mousemove', (event) => {
		const row = painter.rowAt(event);
		const span = event.buttons === 1 && dragged(event);
		paper.style.cursor = row >= 0 ? 'pointer' : placeAt(stage, event) ? 'zoom-in' : '';
		hover(row < 0 ? session.selected : row);
		band.hidden = !span;
		if (span)
			Object.assign(band.style, { left: `${span[0]}px`, width: `${span[1] - span[0]}px` });
	});
	paper.addEventListener('mouseleave', () => {
		band.hidden = true;
		hover(session.selected);
	});
	paper.addEventListener('click', (event) => {
		const span = dragged(event);
		band.hidden = true;
		pressedAt = NaN;
		if (span) session.zoomTo(span[0] / stage.width, span[1] / stage.width);
		else click(stage, event);
	});
}
