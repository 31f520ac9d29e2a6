// Replaces the page's still picture and table with the viewer. If anything fails, they stay.
import { makeCanvasPainter } from './canvas_painter.js';
import { makePanels } from './panels.js';
import { Session } from './session.js';
import { makeShell } from './shell.js';
import { makeSwitches } from './switches.js';
import { readPicture } from './unpack.js';

/**
 * @param {Element} picture
 * @param {Element} listing
 */
async function animatePage(picture, listing) {
	const session = new Session(await readPicture(picture));
	const { root, heading, start } = makeShell(session, makeCanvasPainter, true);
	const { totals, reversed, isSource } = session.settings;
	// Without all the stacks the right way up, only the table that the page came with is true.
	const canSum = !totals && (isSource || !reversed);

	document.body.append(root);
	if (getComputedStyle(root).display !== 'flex') return root.remove();
	heading.prepend(makeSwitches(session));
	root.append(canSum ? makePanels(session) : listing);
	if (canSum) listing.remove();
	picture.remove();
	start();
}

const picture = document.querySelector('.fg-graph');
const listing = document.querySelector('.fg-listing');
if (picture && listing) animatePage(picture, listing);
