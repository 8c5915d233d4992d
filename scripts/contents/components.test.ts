import { realpathSync } from 'node:fs';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { folderWith } from '../../test/support/files.ts';
import { componentsOf, noticesOf } from './components.mjs';

const CODE = 'exports.answer = 42;';
const manifest = (name, more = {}) => JSON.stringify({ name, version: '1.0.0', license: 'MIT', ...more });

/** Bundles a program that uses the package `lib`, with these files of `lib` changed. `inner` is installed too. */
async function notices(changes, review = undefined) {
  const lib = { 'package.json': manifest('lib'), 'index.js': CODE, LICENSE: 'The licence of lib.', ...changes };
  const files = Object.entries(lib).filter(([, text]) => text !== undefined);
  const locked = { 'node_modules/lib': { version: '1.0.0', integrity: 'sha512-AAAA' } };
  const root = realpathSync(
    folderWith({
      'main.js': "console.log(require('lib'));",
      'package-lock.json': JSON.stringify({ packages: locked }),
      'node_modules/inner/package.json': manifest('inner'),
      'node_modules/inner/LICENSE': 'The licence of inner.',
      ...Object.fromEntries(files.map(([name, text]) => [`node_modules/lib/${name}`, text])),
    }),
  );
  const options = { entryPoints: ['main.js'], absWorkingDir: root, bundle: true, write: false, metafile: true };
  return noticesOf(componentsOf((await build(options)).metafile, root, { lib: review }));
}

const dependsOnInner = { 'package.json': manifest('lib', { dependencies: { inner: '^1' } }) };

test.each([
  ['a dependency that it never imports', dependsOnInner, 'may hold a copy of inner'],
  ["a bundler's mark", { 'index.js': `// node_modules/inner/index.js\n${CODE}` }, 'may hold a copy of inner'],
  [
    'another package in its source map',
    { 'index.js.map': '{"sources":["../node_modules/.pnpm/a@1/node_modules/@a/b/c.js"]}' },
    'may hold a copy of @a/b',
  ],
  ['a credit', { 'index.js': `// Adapted from https://github.com/a/inner\n${CODE}` }, 'may hold a copy of inner'],
  ['WebAssembly', { 'index.js': 'exports.wasm = "AGFzbQEAAAA=";' }, 'has WebAssembly'],
  ['no licence file', { LICENSE: undefined }, 'has no licence file'],
  ['an empty licence file', { LICENSE: '\n' }, 'has no licence file'],
  ['only a NOTICE file', { LICENSE: undefined, NOTICE: 'Thanks.' }, 'has no licence file'],
  ['no declared licence', { 'package.json': manifest('lib', { license: undefined }) }, 'declares no licence'],
  [
    'another version than the locked one',
    { 'package.json': manifest('lib', { version: '2.0.0' }) },
    'is not in package-lock',
  ],
])('a package with %s stops the build', async (_, changes, problem) => {
  await expect(notices(changes)).rejects.toThrow(problem);
});

test('an embedded package gets its own notice, and an unused one gets none', async () => {
  expect(await notices(dependsOnInner, { version: '1.0.0', embeds: [{ name: 'inner' }] })).toContain(
    'inner (MIT) inside lib 1.0.0\n\nThe licence of inner.',
  );
  expect(await notices(dependsOnInner, { unused: ['inner'] })).not.toContain('inner');
});

test('a review of another version of the package does not count', async () => {
  await expect(notices({}, { version: '0.9.0', embeds: [{ name: 'inner' }] })).rejects.toThrow('at version 0.9.0');
});

test('embedded code that is not installed needs a notice', async () => {
  await expect(notices({}, { version: '1.0.0', embeds: [{ name: 'gone' }] })).rejects.toThrow(
    'gone, inside lib, needs',
  );
});

test('NOTICE files, the licences of inner folders and legal comments are kept', async () => {
  const text = await notices({
    'index.js': "/*! A legal comment. */\n/* An ordinary comment. */\nmodule.exports = require('./vendor/a/b.js');",
    'vendor/a/b.js': CODE,
    'vendor/COPYING': 'The licence of the vendored code.',
    'NOTICE.txt': 'A notice.',
  });
  for (const part of ['The licence of lib.', 'A legal comment.', 'the vendored code', 'A notice.']) {
    expect(text).toContain(part);
  }
  expect(text).not.toContain('ordinary');
});
