// Replaces the still picture with the viewer. If anything fails, the still picture stays.
import { svg } from './dom.js';
import { Session } from './session.js';
import { makeShell } from './shell.js';
import { makeSvgPainter } from './svg_painter.js';
import { readPicture } from './unpack.js';

/** @param {Element} picture */
async function animate(picture) {
	const standsAlone = picture === document.documentElement;
	const session = new Session(await readPicture(picture));
	const { root, start } = makeShell(session, makeSvgPainter, standsAlone);
	const holder = svg('foreignObject', { width: '100%', height: '100%' }, root);

	picture.append(holder);
	// A policy may allow scripts and still block the styles that the controls need.
	if (getComputedStyle(root).display !== 'flex') return holder.remove();
	picture.querySelector('.fg-still')?.remove();
	picture.removeAttribute('viewBox');
	if (standsAlone) {
		picture.setAttribute('width', '100%');
		picture.setAttribute('height', '100%');
		document.title = session.settings.title;
	} else {
		new ResizeObserver(() => picture.setAttribute('height', String(root.offsetHeight))).observe(
			root,
		);
	}
	start();
}

const picture = document.currentScript?.parentElement;
if (picture) animate(picture);
