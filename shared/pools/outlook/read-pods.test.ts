import { describe, expect, test } from 'vitest';
import { notesOf } from '../../../cli/pools/words.ts';
import { file, renderedConfig } from '../../../sandbox/objects/machine-config.ts';
import { merge } from '../../../test/support/memory.ts';
import { doneNode, node, outlookOf, rollingPool } from '../../../test/support/rolling-pool.ts';
import { FileReader } from '../../cluster/file-reader.ts';
import { readPools } from '../read-pools.ts';

describe('a PodDisruptionBudget', () => {
  const inShop = (kind, name, metadata, rest) => ({
    apiVersion: kind === 'Pod' ? 'v1' : 'policy/v1',
    kind,
    metadata: { name, namespace: 'shop', ...metadata },
    ...rest,
  });
  const budget = inShop(
    'PodDisruptionBudget',
    'db',
    {},
    { spec: { selector: { matchLabels: { app: 'db' } } }, status: { disruptionsAllowed: 0 } },
  );
  const pod = inShop(
    'Pod',
    'db-0',
    { labels: { app: 'db' } },
    { spec: { nodeName: 'w-0' }, status: { phase: 'Running' } },
  );
  const noDrain = renderedConfig('b', [file('/etc/motd', 'hello'), file('/etc/chrony.conf', 'x')]);

  test.each([
    ['that allows no disruption is warned of', [budget, pod], 1],
    ['with an empty selector covers every pod', [{ ...budget, spec: { selector: {} } }, pod], 1],
    ['that allows a disruption gets no warning', [merge(budget, { status: { disruptionsAllowed: 1 } }), pod], 0],
    ['whose pod is on an updated node gets no warning', [budget, merge(pod, { spec: { nodeName: 'done' } })], 0],
    [
      'whose pod belongs to a DaemonSet gets no warning',
      [budget, merge(pod, { metadata: { ownerReferences: [{ kind: 'DaemonSet' }] } })],
      0,
    ],
    ['does not matter to a change that drains nothing', [budget, pod, noDrain], 0],
  ])('%s', async (_, objects, count) => {
    const { warnings, state } = await outlookOf([...rollingPool([node('w-0'), doneNode('done')]), ...objects]);
    const warning = {
      reason: 'DrainBlocked',
      name: 'db',
      namespace: 'shop',
      message: expect.stringContaining('pod db-0 on node w-0'),
    };
    expect([state, warnings]).toMatchObject(['updating', Array(count).fill(warning)]);
  });

  test.each([
    ['is asked for if the files hold none', [], true],
    ['is not asked for again if the files hold one', [budget, pod], false],
  ])('%s', async (_, objects, isAskedFor) => {
    const files = new FileReader();
    for (const object of [...rollingPool([node('w-0')]), ...objects]) files.add({ origin: 'dump.yaml', object }, true);
    const notes = notesOf(await readPools(files, { context: null })).join('\n');
    expect([notes.includes('pdb,pods'), notes.includes('on the live cluster')]).toEqual([isAskedFor, !isAskedFor]);
  });
});
