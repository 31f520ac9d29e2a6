import js from '@eslint/js';
import globals from 'globals';

export default [
	{ ignores: ['build/'] },
	js.configs.recommended,
	{ files: ['render/viewer/*.js'], languageOptions: { globals: globals.browser } },
	{
		files: ['tests/**/*.{js,cjs}'],
		languageOptions: { globals: { ...globals.node, ...globals.browser } },
	},
];
