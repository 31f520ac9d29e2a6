// Starts Chromium and a server on the loopback address, and draws pictures for them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { executablePath } from './chromium.js';

const tools = process.env.FG_BIN ?? fileURLToPath(new URL('../../bin', import.meta.url));

export const JENKINS_POLICY = "sandbox; default-src 'none'; img-src 'self'; style-src 'self'";

export function runTool(tool, input, ...flags) {
	return execFileSync(join(tools, tool), ['-q', ...flags], { input, maxBuffer: 1 << 30 });
}

export const render = (folded, ...flags) => runTool('fg-render', folded, ...flags);

const files = new Map();
const types = { svg: 'image/svg+xml', html: 'text/html; charset=utf-8', css: 'text/css' };
const server = createServer((request, response) => {
	const { body = '', policy } = files.get(request.url) ?? {};
	response.setHeader('Content-Type', types[request.url.split('.').pop()] ?? 'text/plain');
	if (policy) response.setHeader('Content-Security-Policy', policy);
	response.end(body);
});
await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
server.unref();

export const publish = (extension, body, policy) =>
	publishAt(`/${files.size}.${extension}`, body, policy);

export function publishAt(path, body, policy) {
	files.set(path, { body, policy });
	return `http://127.0.0.1:${server.address().port}${path}`;
}

let browser;
after(async () => (await browser)?.close());

// A test with a fresh page. It fails if the page throws, opens a dialog or asks for anything that
// was not published.
export function browserTest(name, body, contextOptions = {}) {
	const skip = !executablePath && !process.env.FG_REQUIRE_BROWSER && 'Chromium is not installed';
	test(name, { skip }, async () => {
		browser ??= chromium.launch({ executablePath });
		const context = await (
			await browser
		).newContext({ viewport: { width: 1200, height: 700 }, ...contextOptions });
		const page = await context.newPage();
		const faults = [];
		page.on('pageerror', (error) => faults.push(error.message));
		page.on('dialog', (dialog) => faults.push('a dialog') && dialog.dismiss());
		page.on('request', (request) => {
			const { pathname, protocol } = new URL(request.url());
			if (protocol === 'http:' && !files.has(pathname) && pathname !== '/favicon.ico')
				faults.push(request.url());
		});
		try {
			await body(page);
			assert.deepEqual(faults, []);
		} finally {
			await context.close();
		}
	});
}

export async function openViewer(page, url) {
	await page.goto(url);
	await page.waitForSelector('.fg-viewer');
}

// Every frame under `scope` as the browser laid it out.
export function readFrames(page, scope = ':root') {
	return page.$$eval(`${scope} .fg-frames > *`, (groups) =>
		groups.map((group) => {
			const tooltip = group.querySelector('title').textContent;
			const rect = group.querySelector('rect');
			const text = group.querySelector('text');
			return {
				tooltip,
				name: tooltip.replace(/ \([^()]*\)$/, ''),
				label: text?.textContent ?? '',
				labelWidth: text?.getComputedTextLength() ?? 0,
				fill: rect.getAttribute('fill'),
				x: rect.x.baseVal.value,
				width: rect.width.baseVal.value,
			};
		}),
	);
}

export const namesOf = (frames) => frames.map((frame) => frame.name);

export async function clickFrame(page, name, scope = ':root') {
	const index = namesOf(await readFrames(page, scope)).indexOf(name);
	assert.ok(index >= 0, `${name} is not drawn`);
	await page.locator(`${scope} .fg-frames > *`).nth(index).click();
}

// A PNG's size, and its pixels as [r, g, b, a, ...], decoded by the browser.
export async function decode(page, png) {
	const scratch = await page.context().newPage();
	const picture = await scratch.evaluate(async (base64) => {
		const image = await createImageBitmap(
			await (await fetch(`data:image/png;base64,${base64}`)).blob(),
		);
		const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
		context.drawImage(image, 0, 0);
		const { width, height, data } = context.getImageData(0, 0, image.width, image.height);
		return { width, height, data: data.join() };
	}, png.toString('base64'));
	await scratch.close();
	return { ...picture, data: picture.data.split(',').map(Number) };
}

// The share of pixels that differ plainly between two pictures, over the area of the first.
export function differingShare(one, other) {
	let differing = 0;
	for (let y = 0; y < one.height; y++) {
		for (let x = 0; x < one.width; x++) {
			const [a, b] = [(y * one.width + x) * 4, (y * other.width + x) * 4];
			differing += [0, 1, 2].some(
				(i) => !(Math.abs(one.data[a + i] - other.data[b + i]) < 40),
			);
		}
	}
	return differing / (one.width * one.height);
}

export const SMALL = `main;parse;lex 300
main;parse;lex;needle;point 1
main;parse 199
main;draw;fill 250
main;draw;lex 50
main;zoo 200
`;
