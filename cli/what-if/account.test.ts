import { join } from 'node:path';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { kubeletConfig } from '../../sandbox/objects/machine-config.ts';
import { fileWith, folderWith } from '../../test/support/files.ts';
import { folderWithLinks, gate } from '../../test/support/gate.ts';
import { cluster, config, named, newArgument, object, textFile, withFiles } from '../../test/support/what-if.ts';

const free = config('60-free', withFiles(textFile('/etc/free')));
const app = { 'app.yaml': object('apps/v1', 'Deployment', 'shop') };
const newApp = { 'app.yaml': object('apps/v1', 'Deployment', 'shop', { replicas: 2 }) };
const kustomizing = (settings) => ({ ...app, 'kustomization.yaml': { resources: ['app.yaml'], ...settings } });
const patched = { ...kustomizing({ patches: [{ path: 'patch.yaml' }] }), 'patch.yaml': kubeletConfig('k', 'none') };
const generator = (path) => ({
  'g.yaml': {
    ...object('policy.open-cluster-management.io/v1', 'PolicyGenerator', 'g'),
    policies: [{ manifests: [{ path, patches: [{ files: [{ path: '/etc/a' }] }] }] }],
  },
});
const chart = { 'c/Chart.yaml': { name: 'c' }, 'c/templates/a.yaml': '{{- range .x }}', 'values.yaml': { x: 1 } };
const butane = { 'a.bu': { variant: 'openshift', version: '4.20.0', files: [{ local: 'a.conf' }] }, 'a.conf': 'x' };
const work = (...manifests) => ({ 'w.yaml': object('example.com/v1', 'ManifestWork', 'w', { manifests }) });
const broken = (...objects) => ({ 'a.yaml': `${objects.map((each) => dump(each)).join('---\n')}spec: twice\n` });
const live = named(cluster, '50-args');
const overlays = (...resources) => ({
  ...app,
  'prod/kustomization.yaml': { resources: ['../app.yaml', ...resources] },
  'mc/kustomization.yaml': { resources: ['a.yaml'] },
  'mc/a.yaml': live,
});
const template = { ...app, 'a.yaml.j2': `{% for a in args %}\n${dump(newArgument)}`, 'vars.yml': { args: [] } };
const argo = { 'a.yaml': object('argoproj.io/v1alpha1', 'Application', 'a'), 'values.yaml': { x: 1 } };
const lookingUp = work(config('a', { kernelArguments: ['{{hub fromConfigMap "" "args" "a" hub}}'] }));
const jsonnet = { ...app, 'a.jsonnet': "import '.lib/b.libsonnet'", '.lib/b.libsonnet': '[]' };
const proxy = object('config.openshift.io/v1', 'Proxy', 'cluster');
const moving = (each, from, to) => [
  { ...app, [from]: each },
  { [from]: [], [to]: each },
];
const ANY = '"verdict"';

// Each row has the files of the base, the files that the change adds or replaces, the exit code, and words of the answer.
test.each([
  ['a kustomization that lists exactly what was read', kustomizing(), newApp, 0, ANY],
  ['a kustomization that leaves out a new config', kustomizing(), { 'b.yaml': free }, 1, 'oc kustomize'],
  [
    'an unchanged kustomization that names a folder outside',
    kustomizing({ resources: ['../base'] }),
    {},
    1,
    'was not given',
  ],
  ['an unchanged kustomization that names its parent', kustomizing({ components: ['..'] }), {}, 1, 'was not given'],
  [
    'an unchanged kustomization with a remote base',
    kustomizing({ bases: ['https://a.example/b'] }),
    {},
    1,
    'was not given',
  ],
  ['an unchanged generator that names a file outside', generator('../a.yaml'), {}, 1, 'was not given'],
  ['an unchanged generator that has all its files', { ...app, ...generator('app.yaml') }, newApp, 0, ANY],
  ['an unchanged patch, which is no whole object', patched, newApp, 0, ANY],
  ['a changed patch', patched, { 'patch.yaml': [{ op: 'add', path: '/spec', value: 1 }] }, 1, 'oc kustomize'],
  ['a kustomization that stops patching', patched, { ...kustomizing(), 'patch.yaml': [] }, 1, 'oc kustomize'],
  [
    'a value that a kustomization copies',
    { ...kustomizing({ resources: ['app.yaml', 'a.yaml'], replacements: [{ source: {} }] }), 'a.yaml': live },
    newApp,
    1,
    'oc kustomize',
  ],
  [
    'a new image tag for an application',
    kustomizing({ images: [] }),
    kustomizing({ images: [{ newTag: '2' }] }),
    0,
    ANY,
  ],
  [
    'a patch that turns an application into a config',
    kustomizing(),
    kustomizing({ patches: [{ patch: `- {op: replace, path: /apiVersion, value: ${live.apiVersion}}` }] }),
    1,
    'oc kustomize',
  ],
  ['an overlay that drops a base', overlays('../mc'), overlays(), 1, 'is gone'],
  ['an overlay that adds a base which the cluster has', overlays(), overlays('../mc'), 0, ANY],
  [
    'the deletion of one of two copies',
    { 'prod/a.yaml': live, 'test/a.yaml': live },
    { 'prod/a.yaml': [] },
    1,
    'is gone',
  ],
  ['a config that moves to another file', { 'a.yaml': live }, { 'a.yaml': [], 'b.yaml': live }, 0, ANY],
  ['a config that moves into a subfolder', ...moving(live, 'a.yaml', 'off/a.yaml'), 1, 'moves to another folder'],
  ['a config that gets an ending which no tool applies', ...moving(live, 'a.yaml', 'a.YAML'), 1, 'file ending'],
  ['a config that moves between subfolders', ...moving(live, 'on/a.yaml', 'off/a.yaml'), 1, 'moves to another folder'],
  ['a config that moves up to the folder that is named', ...moving(live, 'on/a.yaml', 'a.yaml'), 0, ANY],
  ['a Proxy that moves up, and may be applied at last', ...moving(proxy, 'off/a.yaml', 'a.yaml'), 1, 'moves to'],
  ['an application that moves into a subfolder', ...moving(app['app.yaml'], 'app.yaml', 'off/app.yaml'), 0, ANY],
  [
    'a config that moves, and that its kustomization still lists',
    { 'kustomization.yaml': { resources: ['a.yaml'] }, 'a.yaml': live },
    { 'kustomization.yaml': { resources: ['mc/a.yaml'] }, 'a.yaml': [], 'mc/a.yaml': live },
    0,
    ANY,
  ],
  ['a new Jsonnet file', app, { 'a.jsonnet': 'std.extVar("config")' }, 1, 'is a program'],
  ['a changed CUE file', { ...app, 'a.cue': 'a: 1' }, { 'a.cue': 'a: 2' }, 1, 'is a program'],
  ['a Jsonnet file for CI', app, { '.drone.jsonnet': '{}' }, 0, ANY],
  ['an unchanged Jsonnet file', jsonnet, { ...newApp, 'notes.txt': 'a' }, 0, ANY],
  ['a Jsonnet file whose library changes', jsonnet, { '.lib/b.libsonnet': '[1]' }, 1, 'imports'],
  ['a Jsonnet file whose library is not given', { ...app, 'a.jsonnet': 'import "../c.libsonnet"' }, {}, 1, 'imports'],
  ['an unchanged template', template, newApp, 0, ANY],
  ['an unchanged template whose values change', template, { 'vars.yml': { args: ['a'] } }, 1, 'may be a template'],
  ['an unchanged Application whose values change', argo, { 'values.yaml': { x: 2 } }, 1, 'may read values.yaml'],
  ['a ConfigMap that a wrapper looks up', lookingUp, { 'c.yaml': object('v1', 'ConfigMap', 'args') }, 1, 'UnknownCost'],
  ['an unchanged file that is no plain YAML', { ...app, 'mkdocs.yml': 'a: !!python/name:b' }, newApp, 0, ANY],
  ['a list of owners beside a chart', chart, { CODEOWNERS: '* @team' }, 0, ANY],
  [
    'a Butane file whose local manifest changes',
    { ...app, 'a.bu': { ...butane['a.bu'], files: [{ local: './app.yaml' }] } },
    newApp,
    1,
    'butane',
  ],
  ['an unchanged chart', { ...app, ...chart }, newApp, 0, ANY],
  ['a chart whose values change', chart, { 'values.yaml': { x: 2 } }, 1, 'helm template'],
  ['an unchanged Butane file', { ...app, ...butane }, newApp, 0, ANY],
  ['a Butane file whose local file changes', butane, { 'a.conf': 'y' }, 1, 'butane'],
  ['an unchanged wrapper', { ...app, ...work(newArgument) }, newApp, 0, ANY],
  ['a wrapper that loses its config', work(newArgument), work(), 1, 'holds a MachineConfig'],
  [
    'a mere reference to a pool',
    app,
    work({ apiVersion: newArgument.apiVersion, kind: 'MachineConfigPool', name: 'a' }),
    0,
    ANY,
  ],
  ['an example in a README', app, { 'README.md': `Like this:\n\n${dump(newArgument)}` }, 0, ANY],
  ['a config that is commented out', app, { 'off.yaml': dump(newArgument).replace(/^/gm, '# ') }, 0, ANY],
  ['a CI file that is no plain YAML', app, { '.gitlab-ci.yml': 'script: !reference [a, b]' }, 0, ANY],
  ['an unchanged file that cannot be judged', { ...app, 'old.txt': newArgument }, newApp, 0, ANY],
  ['a hidden copy of a file that was judged', app, { 'a.yaml': free, '.data/a.yaml': free }, 0, ANY],
  ['a repair of a broken base', broken(free), { 'a.yaml': free }, 0, 'BasePresumed'],
  ['a repair that also deletes', broken(free, config('b', {})), { 'a.yaml': free }, 1, 'InputSkipped'],
  ['a broken proposal', app, broken(free), 2, 'not valid YAML'],
  ...[
    object('hypershift.openshift.io/v1beta1', 'NodePool', 'a'),
    object('hypershift.openshift.io/v1beta1', 'HostedCluster', 'a'),
    object('compliance.openshift.io/v1alpha1', 'ScanSettingBinding', 'a'),
    object('argoproj.io/v1alpha1', 'Application', 'a'),
    object('policy.open-cluster-management.io/v1', 'PlacementBinding', 'a'),
    object('v1', 'ConfigMap', 'user-ca-bundle', {}, { namespace: 'openshift-config' }),
  ].map((each) => [`a new ${each.kind}`, app, { 'new.yaml': each }, 1, 'UnknownCost']),
  ['any other ConfigMap', app, { 'new.yaml': object('v1', 'ConfigMap', 'banner') }, 0, ANY],
])('%s', async (_, before, change, code, words) => {
  const answer = await gate([folderWith({ ...before, ...change })], [folderWith(before)]);
  expect(answer).toEqual({ code, said: expect.stringContaining(words) });
});

test('a kustomization may name a folder that is given beside it', async () => {
  const top = folderWith({
    'site/kustomization.yaml': { resources: ['../base'] },
    'base/kustomization.yaml': { resources: ['a.yaml'] },
    'base/a.yaml': free,
  });
  const both = ['site', 'base'].map((name) => join(top, name));
  expect((await gate(both, both)).code).toBe(0);
  expect([(await gate([top])).code, (await gate([join(top, 'site')])).code]).toEqual([0, 1]);
});

test.each(['', '# nothing\n', '{"apiVersion":"v1","kind":"List","items":[]}'])(
  '%j is an error on either side',
  async (text) => {
    const [empty, full] = [fileWith('a.yaml', text), fileWith('a.yaml', free)];
    expect(await gate([empty], [full])).toEqual({ code: 2, said: expect.stringContaining('The proposal holds no') });
    expect(await gate([full], [empty])).toEqual({ code: 2, said: expect.stringContaining('The base holds no') });
  },
);

test('a link that is pointed at another folder takes its objects away', async () => {
  const pointingAt = (target) =>
    folderWithLinks({ 'v1/a.yaml': live, 'v2/app.yaml': app['app.yaml'] }, { prod: target, 'v1/up': '..' });
  expect([
    (await gate([pointingAt('v2')], [pointingAt('v1')])).code,
    (await gate([pointingAt('v1')], [pointingAt('v1')])).code,
  ]).toEqual([1, 0]);
});
