import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

const names = [process.env.FG_BROWSER ?? 'chromium', 'chromium-browser', 'google-chrome'];

// Undefined if there is none.
export const executablePath = names
	.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => resolve(folder, name)))
	.find(existsSync);
