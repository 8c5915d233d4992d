import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ConfigMaps, Nodes, Pods } from '../../shared/openshift/core.ts';
import { NodeConfigs } from '../../shared/openshift/latency.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { tarOf, xzOf, zipOf } from '../../test/support/archives.ts';
import { fileWith, folderWith, loadWithWarnings } from '../../test/support/files.ts';

const object = ({ apiVersion, kind }, name, namespace?) => ({
  apiVersion,
  kind,
  metadata: { name, uid: name, ...(namespace && { namespace }) },
});
const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items });
const names = async (reader, kind) => (await reader.list(kind)).map(nameOf);
const NODES = 'cluster-scoped-resources/core/nodes';
const BROKEN = 'broken: [';

describe.each(
  Object.entries({
    folder: folderWith,
    tar: async (files) => fileWith('a.tar', await tarOf(files)),
    'tar.gz': async (files) => fileWith('a.tar.gz', gzipSync(await tarOf(files))),
    'tar.xz': async (files) => fileWith('a.tar.xz', xzOf(await tarOf(files))),
    zip: (files) => fileWith('no-extension', zipOf(files)),
  }),
)('in a %s', (_, save) => {
  const load = async (files, ...others) => loadWithWarnings([await save(files), ...others]);

  test.each(['', './', 'case 1/must-gather.local/image/'])(
    'a must-gather at %j is found by its last file',
    async (root) => {
      const { reader, warnings } = await load({
        [`${root}etcd_info/x.json`]: BROKEN,
        [`${root}namespaces/other/core/pods.yaml`]: BROKEN,
        [`${root}namespaces/a-upgrade/core/pods.yaml`]: list(object(Pods, 'p', 'a-upgrade')),
        [`${root}namespaces/a-upgrade/pods/p/c/c/logs/current.log`]: 'text',
        [`__MACOSX/${NODES}/._a.yaml`]: BROKEN,
        [`${root}${NODES}/a.yaml`]: object(Nodes, 'a'),
      });
      expect([await names(reader, Nodes), await names(reader, Pods), warnings]).toEqual([['a'], ['p'], []]);
      expect([reader.covers(Nodes), reader.covers(Pods, 'a-upgrade'), reader.covers(Pods, 'other')]).toEqual([
        true,
        true,
        false,
      ]);
    },
  );

  test('a must-gather inside another is read', async () => {
    const { reader } = await load({
      [`${NODES}/a.yaml`]: object(Nodes, 'a'),
      [`hosted/${NODES}/b.yaml`]: object(Nodes, 'b'),
    });
    expect(await names(reader, Nodes)).toEqual(['a', 'b']);
  });

  test('a folder called namespaces makes a must-gather only beside a timestamp', async () => {
    const files = { 'namespaces/team/any.yaml': object(ConfigMaps, 'c', 'team') };
    expect(await names((await load(files)).reader, ConfigMaps)).toEqual(['c']);
    expect(await names((await load({ ...files, timestamp: '' })).reader, ConfigMaps)).toEqual([]);
  });

  test('copies are laid over each other in the order of their paths', async () => {
    const pool = (paused) => ({ ...object(Pools, 'p'), spec: { paused } });
    const { reader } = await load({ 'b.yaml': pool(true), 'a.yaml': pool(false), 'b/z.yaml': pool(false) });
    expect((await reader.get(Pools, 'p')).spec.paused).toBe(true);
  });

  test.each(['cluster-scoped-resources/other/x.json', 'insights-operator/gathers.json'])(
    'an Insights archive with %s is read, and its paths give the kinds that its files lack',
    async (marker) => {
      const { reader, warnings } = await load({
        'config/alerts.json': BROKEN,
        'config/machineconfigpools/worker.json': JSON.stringify(object(Pools, 'worker')),
        'config/node/a.json': '{"metadata": {"name": "a", "uid": "a"}}',
        'config/node/logs/a.log': 'text',
        'config/pod/a-upgrade/p.json': '{"metadata": {"name": "p", "namespace": "a-upgrade", "uid": "p"}}',
        [marker]: '{}',
      });
      const found = await Promise.all([Pools, Nodes, NodeConfigs, Pods].map((kind) => names(reader, kind)));
      expect([found, warnings]).toEqual([[['worker'], ['a'], [], ['p']], []]);
      expect([reader.covers(Nodes), reader.covers(Pods, 'a-upgrade')]).toEqual([true, false]);
    },
  );

  test.each([
    ['b.yaml.redacted', object(Nodes, 'b')],
    ['b.yaml', ''],
    ['b.yaml', '# nothing\n'],
    ['b.yaml', 'This file has been removed.\n'],
    ['b.yaml', 'error: the server is gone\n'],
    ['b.yaml', { apiVersion: 'v1', kind: 'Status' }],
  ])('%s with %j leaves a gap, alone or among readable files', async (name, content) => {
    for (const others of [{}, { [`${NODES}/a.yaml`]: object(Nodes, 'a') }]) {
      const { reader, warnings } = await load({ ...others, [`${NODES}/${name}`]: content });
      expect([reader.covers(Nodes), reader.coversAnywhere(Nodes), warnings]).toEqual([
        false,
        false,
        [expect.stringContaining(`nodes/${name}`)],
      ]);
    }
  });

  test('a whole list closes a gap, and one more object does not', async () => {
    const files = { [`${NODES}.yaml.redacted`]: '' };
    expect((await load(files, fileWith('a.yaml', object(Nodes, 'a')))).reader.covers(Nodes)).toBe(false);
    const { reader, warnings } = await load(files, fileWith('a.yaml', list(object(Nodes, 'a'))));
    expect([reader.covers(Nodes), warnings]).toEqual([true, []]);
  });

  test('a backup beside its original leaves no gap', async () => {
    const { reader } = await load({ [`${NODES}/a.yaml.bak`]: '', [`${NODES}/a.yaml`]: object(Nodes, 'a') });
    expect(reader.covers(Nodes)).toBe(true);
  });

  test('what looks like a manifest and is skipped gets a warning', async () => {
    const { warnings } = await load({
      'README.md': 'An example:\n\napiVersion: v1\nkind: Node\n',
      'gather/extra.yaml': object(Pools, 'b'),
      [`gather/${NODES}/a.yaml`]: object(Nodes, 'a'),
      'other.yaml': object({ apiVersion: 'longhorn.io/v1', kind: 'Node' }, 'a'),
      'pool.txt': object(Pools, 'a'),
      'sent.tar.gz': '',
      'typo.yaml': object({ ...Pools, kind: 'MachineConfigPools' }, 'a'),
    });
    expect(warnings).toEqual(
      [
        /extra\.yaml.*only the standard paths are read/,
        /pool\.txt.*its name/,
        /sent\.tar\.gz is an archive/,
        /typo\.yaml.*you meant a MachineConfigPool/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });
});
