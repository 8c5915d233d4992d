import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { dump } from 'js-yaml';
import { beforeAll, expect, test } from 'vitest';
import { findBinaries } from '../../sandbox/binaries.ts';
import { SEEDED } from '../support/property.ts';
import { repositoryWith } from '../support/repository.ts';
import { config, newArgument, object } from '../support/what-if.ts';

let kubectl;
beforeAll(async () => {
  ({ kubectl } = await findBinaries(process.env, console.log));
});

const made = (argument) => config('70-made', { kernelArguments: [argument] });
const values = (value) => ({ ...object('v1', 'ConfigMap', 'values'), data: { value } });
const plugin = (more = {}) => ({ apiVersion: 'example.com/v1', kind: 'Maker', metadata: { name: 'm' }, ...more });
const running = (path) => ({ name: 'm', annotations: { 'config.kubernetes.io/function': `exec:\n  path: ${path}\n` } });
const policies = (path) => ({
  ...object('policy.open-cluster-management.io/v1', 'PolicyGenerator', 'g'),
  policies: [{ name: 'p', manifests: [{ path }] }],
});
const generating = (settings, files = {}) => [{ generators: ['g.yaml'] }, { 'part/g.yaml': settings, ...files }];
const chart = (entry, files = {}) => [
  { helmCharts: [{ name: 'c', ...entry }] },
  { 'part/charts/c/Chart.yaml': { name: 'c' }, ...files },
];

/** Each gives the kustomization of the folder `part`, and files, from which a tool would make that kernel argument. */
const PARTS = [
  (argument) => generating(plugin({ argument })),
  (argument) => generating(plugin({ files: ['../data/a.txt'] }), { 'data/a.txt': argument }),
  (argument) => generating(plugin({ files: ['../data/*.txt'] }), { 'data/a.txt': argument }),
  (argument) => generating(plugin(), { 'part/not/named': argument }),
  (argument) =>
    generating(plugin({ metadata: running('./a.sh') }), { 'part/a.sh': 'cat ../data/a', 'data/a': argument }),
  (argument) => generating(policies('m'), { 'part/m/a.yaml': made(argument) }),
  (argument) =>
    generating(policies('m'), {
      'part/m/kustomization.yaml': { resources: ['../../data'] },
      'data/kustomization.yaml': { resources: ['a.yaml'] },
      'data/a.yaml': made(argument),
    }),
  (argument) =>
    generating(policies('a.yaml'), {
      'part/a.yaml': made('{{ fromConfigMap "" "values" "value" }}'),
      'east/values.yaml': values(argument),
    }),
  (argument) => [{ generators: [dump(plugin({ argument }))] }, {}],
  (argument) => [{ transformers: ['t.yaml'] }, { 'part/t.yaml': plugin(), 'east/values.yaml': values(argument) }],
  (argument) => chart({ valuesInline: { argument } }),
  (argument) => chart({ version: argument }),
  (argument) => chart({ valuesFile: '../data/v.yaml' }, { 'data/v.yaml': { argument } }),
  (argument) => chart({}, { 'part/charts/c/templates/README.md': made(argument) }),
  (argument) =>
    chart({}, { 'part/charts/c/requirements.yaml': 'repository: file://../../../data', 'data/a': argument }),
  (argument) => [{ helmGlobals: { chartHome: '../data' }, helmCharts: [{ name: 'c' }] }, { 'data/c/a': argument }],
];

const adding = (value) => JSON.stringify([{ op: 'add', path: '/spec/kernelArguments/-', value }]);
const copying = {
  source: { name: 'values', fieldPath: 'data.value' },
  targets: [{ select: { name: '70-made' }, fieldPaths: ['spec.kernelArguments.0'] }],
};
/** Each gives settings of the overlay, and files, that put that kernel argument into the output of a part. */
const REWRITES = [
  (argument) => [{ patches: [{ patch: dump(made(argument)) }] }, {}],
  (argument) => [{ patchesStrategicMerge: ['p.yaml'] }, { 'east/p.yaml': made(argument) }],
  ...[
    { kind: 'MachineConfig' },
    { name: '70-.*' },
    { kind: 'Deployment|MachineConfig' },
    { kind: 'Deployment', Kind: 'MachineConfig' },
  ].map((target) => (argument) => [
    { patches: [{ target: { labelSelector: 'made', ...target }, patch: adding(argument) }] },
    {},
  ]),
  (argument) => [{ Patches: [{ target: { name: '70-made' }, path: 'p.json' }] }, { 'east/p.json': adding(argument) }],
  (argument) => [
    { components: ['../c'] },
    { 'c/kustomization.yaml': { kind: 'Component', patches: [{ patch: dump(made(argument)) }] } },
  ],
  (argument) => [{ replacements: [copying] }, { 'east/values.yaml': values(argument) }],
  (argument) => [
    { transformers: ['t.yaml'] },
    {
      'east/t.yaml': { ...object('builtin', 'ReplacementTransformer', 't'), replacements: [copying] },
      'east/values.yaml': values(argument),
    },
  ],
];

/** The overlay `east` lists the folder `part`, which kustomize cannot build without a plugin or Helm. */
const filesOf = ([settings, ofPart], [rewrites, ofRewrite] = [{}, {}], replicas = 1) => ({
  'east/values.yaml': values('a'),
  'east/app.yaml': object('apps/v1', 'Deployment', 'shop', { replicas }),
  'east/kustomization.yaml': { resources: ['../base', '../part', 'app.yaml', 'values.yaml'], ...rewrites },
  'part/kustomization.yaml': settings,
  ...ofPart,
  ...ofRewrite,
});

/** Asks about a pull request. With `submodule`, the folder `part` is one, and is `present` or `absent`. */
function ask(before, after, submodule = 'none') {
  const isInner = ([path]) => submodule !== 'none' && path.startsWith('part/');
  const repo = repositoryWith(kubectl, Object.fromEntries(Object.entries(before).filter((each) => !isInner(each))));
  const save = (files) => {
    for (const [path, content] of Object.entries(files))
      if (files === after || isInner([path])) repo.write(path, content);
    if (submodule !== 'none')
      for (const args of [
        ['init', '-q'],
        ['add', '-A'],
        ['commit', '--allow-empty', '-qm', 'a'],
      ])
        repo.git('-C', 'part', ...args);
    repo.git('add', '-A');
    repo.git('commit', '--allow-empty', '-qm', 'a change');
  };
  save(before);
  repo.git('branch', '-f', 'main');
  // The submodule keeps its commit, unless one of its files changes.
  const isBumped = Object.entries(after).some((each) => isInner(each) && dump(each[1]) !== dump(before[each[0]] ?? ''));
  if (isBumped || submodule === 'none') save(after);
  else for (const [path, content] of Object.entries(after)) repo.write(path, content);
  repo.git('commit', '--allow-empty', '-qm', 'the branch begins');
  if (submodule === 'absent') {
    rmSync(join(repo.root, 'part'), { recursive: true });
    mkdirSync(join(repo.root, 'part'));
  }
  return repo.ask('east');
}

test('a kernel argument in a generator, a chart, a patch or a submodule never passes', async () => {
  const ways = [
    ...PARTS.map((part) => (argument) => filesOf(part(argument))),
    ...REWRITES.map((rewrite) => (argument) => filesOf(PARTS[5]('a'), rewrite(argument))),
  ];
  const way = fc.oneof(
    fc.constantFrom(...ways),
    fc.tuple(fc.constantFrom(...PARTS), fc.constantFrom(...REWRITES)).map(
      ([part, rewrite]) =>
        (argument) =>
          filesOf(part('a'), rewrite(argument)),
    ),
  );
  const property = fc.asyncProperty(way, fc.constantFrom('none', 'present', 'absent'), async (filesWith, submodule) => {
    const { code, said } = await ask(filesWith('a'), filesWith('quiet'), submodule);
    expect(code, said).toBe(1);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 45, examples: ways.map((each) => [each, 'none']) });
}, 300_000);

test.each(PARTS.map((part, index) => [index, part]).filter(([, part]) => !part('a')[0].transformers))(
  'part %i is left out if only an application changes',
  async (_, part) => {
    const [before, after] = [1, 2].map((replicas) => filesOf(part('a'), REWRITES[0]('a'), replicas));
    expect(await ask(before, after)).toEqual({ code: 0, said: expect.stringContaining('"kind":"Deployment"') });
  },
);

const scaling = (replicas) => ({ patch: dump(object('apps/v1', 'Deployment', 'of-chart', { replicas })) });

test.each([
  ['a new image', { images: [{ name: 'a', newTag: 'b' }] }, {}, 0, 'touches no node'],
  ['a patch of an application in the chart', { patches: [scaling(2)] }, {}, 0, 'touches no node'],
  ['a label on all objects', { labels: [{ pairs: { a: 'b' } }] }, {}, 1, 'may reach its output'],
  ['a new config', {}, { 'base/args.yaml': newArgument }, 1, '"exact":true'],
  [
    'a patch of a config beside it',
    { patches: [{ target: { kind: 'MachineConfig', name: '50-args' }, patch: adding('a') }] },
    {},
    1,
    'reboots the nodes of pools cnf, worker."',
  ],
])('beside an unchanged chart: %s', async (_, settings, files, code, words) => {
  const answer = await ask(filesOf(chart({})), filesOf(chart({}), [settings, files]));
  expect(answer).toEqual({ code, said: expect.stringContaining(words) });
});

test('an unchanged submodule that is not checked out is left out', async () => {
  const [before, after] = [1, 2].map((replicas) => filesOf(chart({}), undefined, replicas));
  expect((await ask(before, after, 'absent')).code).toBe(0);
});
