import { posix } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { tarOf, zipOf } from '../../test/support/archives.ts';
import { fileWith, folderWith } from '../../test/support/files.ts';
import { folderWithLinks, gate } from '../../test/support/gate.ts';
import { SEEDED } from '../../test/support/property.ts';
import { config, newArgument, object } from '../../test/support/what-if.ts';

const base64 = (bytes) => Buffer.from(bytes).toString('base64');
const LISTS = [
  (inner) => ({ apiVersion: 'v1', kind: 'List', items: [inner] }),
  (inner) => ({ apiVersion: 'example.com/v1', kind: 'Bundle', metadata: { name: 'b' }, items: [inner] }),
  (inner) => ({ ...config('61-empty', {}), items: [inner] }),
  (inner) => [inner],
];
const WRAPPERS = [
  (inner) => object('work.open-cluster-management.io/v1', 'ManifestWork', 'w', { workload: { manifests: [inner] } }),
  (inner) => object('hive.openshift.io/v1', 'SelectorSyncSet', 's', { resources: [inner] }),
  (inner) => object('example.com/v1', 'AllowList', 'a', { deep: [{ down: inner }] }),
  (inner) => ({ ...object('v1', 'ConfigMap', 'yaml'), data: { config: dump(inner) } }),
  (inner) => ({ ...object('v1', 'ConfigMap', 'json'), data: { config: JSON.stringify(inner) } }),
  (inner) => ({
    ...object('v1', 'ConfigMap', 'template'),
    data: { config: `{{- if .on }}\n${dump(inner)}{{- end }}` },
  }),
  (inner) => ({ ...object('v1', 'Secret', 'packed'), data: { config: base64(gzipSync(dump(inner))) } }),
  (inner) => ({ apiVersion: 'template.openshift.io/v1', kind: 'Template', metadata: { name: 't' }, objects: [inner] }),
  (inner) => ({ extraObjects: [inner] }),
];
const ENCODINGS = [
  (document) => dump(document),
  (document) => JSON.stringify(document),
  (document) => `${'# a long header\n'.repeat(400)}---\n${dump(document)}`,
  (document) => Buffer.from(`\ufeff${dump(document)}`, 'utf16le'),
  (document) => gzipSync(dump(document)),
];
const FOLDERS = ['a', '.hidden', '.git', 'node_modules', 'cluster-scoped-resources', 'namespaces', 'config', 'x.yaml'];
const NAMES = [
  ...['mc.yaml', 'mc.YML', 'mc.json', '.mc.yaml', '._mc.yaml', 'mc', 'mc.txt', 'mc.yaml.j2', 'app.yaml.bak'],
  ...['mc.bu', 'kustomization.yaml', 'Chart.yaml', 'timestamp', 'mc.tar'],
];
const APP = object('apps/v1', 'Deployment', 'shop');
/** Harmless files that make a folder look like something else. */
const NEIGHBOURS = [
  {},
  { 'cluster-scoped-resources/n.yaml': object('v1', 'Namespace', 'n') },
  { timestamp: 'now', 'namespaces/n.yaml': object('v1', 'Namespace', 'n') },
  { 'insights-operator/gathers.json': '{}', 'config/version.json': '{}' },
  { 'README.md': 'Our cluster.' },
];

/** Each gives the files and the links that put `bytes` at `path`. */
const ROUTES = [
  (path, bytes) => [{ [path]: bytes }],
  async (path, bytes) => [{ 'inner.tgz': gzipSync(await tarOf({ [path]: bytes })) }],
  (path, bytes) => [{ [`.store/${path}`]: bytes }, { linked: '.store' }],
  (path, bytes) => [{}, { [path]: fileWith('elsewhere', bytes) }],
  (path, bytes) => [{}, { linked: folderWith({ [path]: bytes }) }],
  (path) => [{}, { [path]: 'nowhere' }],
  (_, bytes) => [{ 'k/kustomization.yaml': { resources: [fileWith('outside.yaml', bytes)] } }],
  (_, bytes) => [{ 'k/kustomization.yaml': { patches: [{ path: 'p.yaml' }] }, 'k/p.yaml': bytes }],
  (_, bytes) => [{ 'chart/Chart.yaml': { name: 'c' }, 'chart/templates/t.yaml': bytes }],
];
const CONTAINERS = [
  (files, links) => folderWithLinks(files, links),
  async (files, links) => fileWith('p.tar', await tarOf(files, links)),
  async (files, links) => fileWith('p.tgz', gzipSync(await tarOf(files, links))),
  (files, links) => fileWith('p.zip', zipOf(files, {}, links)),
];

const way = fc.record({
  layers: fc.array(fc.constantFrom(...LISTS, ...WRAPPERS), { maxLength: 3 }),
  encode: fc.constantFrom(...ENCODINGS),
  folders: fc.array(fc.constantFrom(...FOLDERS), { maxLength: 2 }),
  name: fc.constantFrom(...NAMES),
  neighbours: fc.constantFrom(...NEIGHBOURS),
  route: fc.constantFrom(...ROUTES),
  contain: fc.constantFrom(...CONTAINERS),
  base: fc.constantFrom('none', 'without it', 'with a harmless config in its place'),
});

test('however a kernel argument is hidden in a proposal, the gate does not pass it', async () => {
  const property = fc.asyncProperty(
    way,
    async ({ layers, encode, folders, name, neighbours, route, contain, base }) => {
      const path = posix.join(...folders, name);
      // Git does not let a commit have such a path, and `oc apply` takes only YAML and JSON from it.
      fc.pre(!folders.includes('.git') || /\.(yaml|YML|json)$/.test(name));
      const around = { 'app.yaml': APP, ...neighbours };
      fc.pre(!(path in around));
      async function proposalWith(hidden) {
        const [files, links] = await route(path, encode(layers.reduce((inner, wrap) => wrap(inner), hidden)));
        return contain({ ...around, ...files }, links);
      }
      const before = await (base === 'without it' ? contain(around, {}) : proposalWith(config('60-new', {})));
      const { code, said } = await gate([await proposalWith(newArgument)], base === 'none' ? undefined : [before]);
      expect(code, said).not.toBe(0);
    },
  );
  await fc.assert(property, SEEDED);
}, 120_000);

test.each(
  NEIGHBOURS.flatMap((neighbours, one) => CONTAINERS.map((contain, other) => [one, other, neighbours, contain])),
)('the same surroundings pass with nothing hidden in them (%i, %i)', async (_one, _other, neighbours, contain) => {
  expect((await gate([await contain({ 'app.yaml': APP, ...neighbours }, {})])).code).toBe(0);
});
