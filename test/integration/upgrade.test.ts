import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { namespace } from '../../sandbox/objects/core.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { codeBlocks } from '../support/manual.ts';
import { useSandbox } from '../support/sandbox.ts';
import { createSite, mixSite, overlaySite } from '../support/site.ts';

const t = useSandbox();
const RELEASED = join(packageRoot(), 'test/upgrade/0.1');
const HOSTED_NUMA = ['mcd-pod', 'kubelet-config', 'numa-operator'].map((name) => `functions/${name}`);
const OLDER_API = ['functions/os-build', 'functions/os-build-older-api'];
const overlays = readdirSync(join(RELEASED, 'knative/overlays'));
const ofKinds = (objects) => [...new Map(objects.map((object) => [object.apiVersion + object.kind, object])).values()];
const idOf = ({ apiVersion, kind, metadata }) => `${apiVersion} ${kind} ${metadata.namespace}/${metadata.name}`;

/** Every object of these kinds, without what differs between two installs of the same manifests. */
async function installed(kinds) {
  const objects = (await Promise.all(kinds.map((kind) => t.admin.list(kind)))).flat();
  const ours = objects.filter((object) => JSON.stringify(object.metadata).includes('poolwarden'));
  return Object.fromEntries(
    ours.map(({ status, metadata: { labels, annotations }, ...rest }, index) => {
      const { clusterIP, clusterIPs, ...spec } = rest.spec ?? {};
      return [idOf(ours[index]), { ...rest, spec, labels, annotations }];
    }),
  );
}

async function uninstall(objects) {
  await Promise.all(objects.filter(({ kind }) => kind !== 'Namespace').map((object) => t.admin.remove(object)));
}

describe('after the steps in docs/install.md, an upgrade from 0.1 ends as a fresh install does', () => {
  test.each([
    ...overlays.map((overlay) => [overlay, overlaySite(overlay), overlaySite(overlay)]),
    [
      "the manual's own mix",
      mixSite([...HOSTED_NUMA, 'components/alerts']),
      codeBlocks('docs/install.md', 'yaml', 'Another mix')[0],
    ],
    ['a mix that is left as it was', mixSite([...HOSTED_NUMA, ...OLDER_API]), mixSite([...HOSTED_NUMA, ...OLDER_API])],
  ])('%s', async (_, before, after) => {
    const released = createSite(t.sandbox, before, RELEASED);
    const current = createSite(t.sandbox, after);
    const objects = (await Promise.all([released.build(), current.build()])).flat();
    await t.admin.apply(...[...new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))].map(namespace));
    await current.run('oc apply -k my-poolwarden');
    const fresh = await installed(ofKinds(objects));
    await uninstall(objects);

    await released.run('oc apply -k my-poolwarden');
    expect(await installed(ofKinds(objects))).not.toEqual(fresh);
    await current.run(codeBlocks('docs/install.md', 'sh', 'Upgrade').join(''));
    expect(await installed(ofKinds(objects))).toEqual(fresh);
    await uninstall(objects);
  });
});

test('the last step deletes every kind of object that an older version shipped, and nothing of anyone else', async () => {
  const all = createSite(t.sandbox, mixSite(['functions/mcd-pod', 'components/alerts']));
  const objects = await all.build();
  await all.run('oc apply -k my-poolwarden');
  const theirs = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'theirs', namespace: 'poolwarden' } };
  // What Knative makes for a function's address. It keeps the labels that the function had at the time.
  const { labels } = objects.find(({ apiVersion }) => apiVersion.startsWith('serving')).metadata;
  const address = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: {
      name: 'mcd-pod',
      namespace: 'poolwarden',
      labels: { ...labels, 'serving.knative.dev/route': 'mcd-pod' },
    },
    spec: { type: 'ExternalName', externalName: 'gateway.invalid' },
  };
  await t.admin.apply(theirs, address);
  objects.push(address);
  for (const object of objects)
    await t.admin.patch(object, { metadata: { labels: { 'app.kubernetes.io/version': '0.1.9' } } });

  await all.run(codeBlocks('docs/install.md', 'sh', 'Upgrade').at(-1));
  const left = await Promise.all([...objects, theirs].map((object) => t.admin.get(object)));
  expect(left.filter(Boolean).map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
    'Namespace poolwarden',
    'Service mcd-pod',
    'ServiceAccount theirs',
  ]);
});
