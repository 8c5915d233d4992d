import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../sandbox/package-files.ts';
import { folderWith } from '../support/files.ts';

const root = packageRoot();
const read = (path, folder = root) => readFileSync(join(folder, path), 'utf8');
const product = JSON.parse(read('package.json'));
const sbom = JSON.parse(read('dist/sbom.cdx.json'));
const notices = read('dist/THIRD-PARTY-LICENSES.txt').split(/^-{80}\n/m);
const nameOf = ({ group, name }) => (group ? `${group}/${name}` : name);
const named = (name) => sbom.components.find((component) => nameOf(component) === name);
const noticeOf = (name) => notices.find((entry) => entry.startsWith(`${name} `));

test.each([
  ['jsep', 'serve.cjs', 'Unclosed ['],
  ['@jsep-plugin/regex', 'serve.cjs', 'Unclosed Regex'],
  ['walloc', 'commands.cjs', 'AGFzbQ'],
  ['xz-decompress', 'commands.cjs', 'XzReadableStream'],
  ['fd-slicer', 'commands.cjs', 'FdSlicer'],
])('%s is in %s, and so it is in the SBOM and has its licence text', (name, bundle, trace) => {
  expect(read(`dist/${bundle}`).replaceAll('\\\n', '').includes(trace)).toBe(true);
  expect(named(name).licenses).toMatchObject([{ license: { id: 'MIT' } }]);
  expect(noticeOf(name)).toContain('Permission is hereby granted');
});

test('jsep has the version of the copy that ships', () => {
  expect(read('node_modules/jsonpath-plus/dist/index-node-esm.js').includes(`return '${named('jsep').version}'`)).toBe(
    true,
  );
});

test('every component has a notice, and a place in the graph', () => {
  expect(sbom.components.filter((component) => !noticeOf(nameOf(component))?.match(/\n\n\S/))).toEqual([]);
  const refs = sbom.components.map((component) => component['bom-ref']);
  expect(new Set(sbom.dependencies.flatMap(({ dependsOn }) => dependsOn))).toEqual(new Set(refs));
});

test("a package has the lock file's version and hash, and a tool that does not ship is left out", () => {
  const { version, integrity } = JSON.parse(read('package-lock.json')).packages['node_modules/@hono/node-server'];
  const { purl, hashes } = named('@hono/node-server');
  expect(purl.split('?')[0]).toBe(`pkg:npm/%40hono/node-server@${version}`);
  expect(hashes.map(({ alg, content }) => [alg, Buffer.from(content, 'hex').toString('base64')])).toEqual([
    ['SHA-512', integrity.replace('sha512-', '')],
  ]);
  expect(['vitest', 'esbuild'].filter(named)).toEqual([]);
  expect(read('dist/sbom.cdx.json').match(/node_modules|download_url|repository_url|\.tgz/g)).toBeNull();
});

test('npm audit sees every package that ships, and the generated client is in the bundle of the demo alone', () => {
  const { packages } = JSON.parse(read('package-lock.json'));
  expect(sbom.components.filter((each) => each.hashes && packages[`node_modules/${nameOf(each)}`].dev)).toEqual([]);
  const holders = ['serve', 'commands', 'object-api'].filter((name) => read(`dist/${name}.cjs`).includes('V1PodSpec'));
  expect(holders).toEqual(['object-api']);
});

test("the image's context builds in another folder, to the same bytes, and packs with all that must ship", () => {
  const copy = folderWith({});
  const ignored = read('.dockerignore').split('\n');
  cpSync(root, copy, { recursive: true, filter: (path) => path === root || !ignored.includes(relative(root, path)) });
  cpSync(join(root, 'node_modules'), join(copy, 'node_modules'), { recursive: true, verbatimSymlinks: true });
  // Packing runs the build.
  const flags = ['--dry-run', '--json', '--offline', '--ignore-scripts=false', '--no-update-notifier'];
  const [{ files }] = JSON.parse(execFileSync('npm', ['pack', ...flags], { cwd: copy, encoding: 'utf8' }));

  const built = readdirSync(join(root, 'dist')).filter((file) => !file.endsWith('.cache'));
  expect(built.filter((file) => read(`dist/${file}`, copy) !== read(`dist/${file}`))).toEqual([]);
  expect(files.map(({ path }) => path)).toEqual(
    expect.arrayContaining(['LICENSE', ...built.map((file) => `dist/${file}`), ...Object.values(product.bin)]),
  );
});

test('the image has a pinned base, and the version and licence of the package', () => {
  const containerfile = read('Containerfile');
  // Node 24.17 and 24.18 refuse a certificate for an IPv6 address.
  expect(containerfile).toMatch(/^ARG BASE_IMAGE=\S+\/node:(?!24\.1[78]\.)\d+\.\d+\.\d+\S*@sha256:[0-9a-f]{64}$/m);
  expect(containerfile).toContain(`org.opencontainers.image.version="${product.version}"`);
  expect(containerfile).toContain(`org.opencontainers.image.licenses="${product.license}"`);
});
