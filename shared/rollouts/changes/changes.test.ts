import { describe, expect, test } from 'vitest';
import { file, kubeletConf, MCO, renderedConfig } from '../../../sandbox/objects/machine-config.ts';
import { merge } from '../../../test/support/memory.ts';
import { accepted, nodes, outlookOf, rollingPool, source, sourceList } from '../../../test/support/rolling-pool.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { changedParts } from './parts.ts';

describe('the cause of a change', () => {
  const chrony = (content, mode = 420) => ({ ...file('/etc/chrony.conf', content), mode });
  const args = (...kernelArguments) => ({ kernelArguments });
  const image = (version) => ({ osImageURL: `os:${version}` });
  const generated = { metadata: { annotations: { [`${MCO}/generated-by-controller-version`]: 'v1' } } };
  const changesOf = async ({ from, to, before, after, others }) => {
    const [poolOnly, , , policies, oneNode] = rollingPool(nodes(1), {
      status: sourceList(...before),
      spec: sourceList(...after),
    });
    return (
      await outlookOf([
        poolOnly,
        policies,
        oneNode,
        renderedConfig('a', ...from),
        renderedConfig('b', ...to),
        ...others,
      ])
    ).changes;
  };

  test.each([
    {
      name: 'a new kernel argument comes from the config that has it',
      ...{ from: [[], args('a')], to: [[], args('a', 'b')], before: ['10'], after: ['10', '20'] },
      others: [source('10', [], args('a')), source('20', [], args('b'))],
      sources: ['20'],
    },
    {
      name: 'a file comes from the last config that sets it, and its mode from another',
      ...{ from: [[chrony('a')]], to: [[chrony('c', 384)]], before: ['10'], after: ['10', '20', '30'] },
      others: [
        source('10', [chrony('a')]),
        source('20', [chrony('b', 384)]),
        source('30', [{ ...chrony('c'), mode: undefined }]),
      ],
      sources: ['20', '30'],
    },
    {
      name: 'a config that was deleted may have hidden the one that now wins',
      ...{ from: [[chrony('b')]], to: [[chrony('a')]], before: ['10', '20'], after: ['10'] },
      others: [source('10', [chrony('a')])],
      sources: ['10', '20'],
      note: 'Either the deleted MachineConfig 20 used to override MachineConfig 10',
    },
    {
      name: 'a deletion cannot have added a value',
      ...{ from: [[]], to: [[], args('a')], before: ['10', '20'], after: ['10'] },
      others: [source('10', [], args('a'))],
      sources: ['10'],
    },
    {
      name: 'a repeated kernel argument comes from the new config',
      ...{ from: [[], args('a')], to: [[], args('a', 'a')], before: ['20'], after: ['10', '20'] },
      others: [source('10', [], args('a')), source('20', [], args('a'))],
      sources: ['10'],
    },
    {
      name: 'a new config that cannot be read is mentioned',
      ...{ from: [[chrony('a')]], to: [[chrony('b')]], before: ['10'], after: ['10', '99'] },
      others: [source('10', [chrony('b')])],
      sources: ['10'],
      note: 'the new MachineConfig 99',
    },
    {
      name: 'a config that the pool no longer selects can still be read',
      ...{ from: [[], args('a')], to: [[]], before: ['10', '20'], after: ['10'] },
      others: [
        source('10'),
        merge(source('20', [], args('a')), { metadata: { labels: { [`${MCO}/role`]: 'other' } } }),
      ],
      sources: ['20'],
      note: 'no longer selects MachineConfig 20',
    },
    {
      name: 'a config that has been edited again is named as such',
      ...{ from: [[chrony('a')]], to: [[chrony('b')]], before: ['10'], after: ['10'] },
      others: [source('10', [chrony('c')])],
      sources: ['10'],
      note: 'was edited after',
    },
    {
      name: 'what was edited out of a config has no source to name',
      ...{ from: [[], args('a')], to: [[]], before: ['10'], after: ['10'] },
      others: [source('10')],
      sources: [],
      note: 'still exist, so one of them has changed',
    },
    {
      name: 'without the old list of sources, a deletion is not called an edit',
      ...{ from: [[], args('a')], to: [[]], before: [], after: ['10'] },
      others: [source('10')],
      sources: [],
      note: 'cannot tell the cause',
    },
    {
      name: 'a new release explains the OS image, whatever else was deleted',
      ...{ from: [[], image(1), '4.22.1'], to: [[], image(2), '4.22.2'], before: ['10', '20'], after: ['10'] },
      others: [source('10')],
      sources: [],
      note: 'release 4.22.2, which has its own OS image',
    },
    {
      name: 'an override of the OS image is named in an upgrade too',
      ...{ from: [[], image(1), '4.22.1'], to: [[], image(2), '4.22.2'], before: ['10'], after: ['10'] },
      others: [source('10', [], image(2))],
      sources: ['10'],
    },
    {
      name: 'the image that a generated config names is no cause',
      ...{ from: [[], image(1), '4.22.1'], to: [[], image(2), '4.22.1'], before: ['10'], after: ['10'] },
      others: [merge(source('10', [], image(3)), generated)],
      sources: [],
      note: 'the default image of its release and its OS stream',
    },
    {
      name: 'a file that goes in an upgrade may go with the release',
      ...{ from: [[chrony('a')], {}, '4.20.1'], to: [[], {}, '4.20.2'], before: ['10'], after: ['10'] },
      others: [source('10')],
      sources: [],
      note: 'may come from the new release, 4.20.2',
    },
  ])('$name', async ({ sources, note, ...given }) => {
    const [change, ...more] = await changesOf(given);
    expect([change.sources.map(({ name }) => name).sort(), more]).toEqual([sources, []]);
    expect(change.note).toEqual(note && expect.stringContaining(note));
  });

  test('kubelet settings have their values and the PerformanceProfile behind them, and a file has only its name', async () => {
    const old = kubeletConf({ maxPods: 250, podsPerCore: 1 });
    const tuned = kubeletConf({ maxPods: 500, podsPerCore: 1, cpuManagerPolicy: 'static' });
    const changes = await changesOf({
      ...{ from: [[old, chrony('a')]], to: [[tuned, chrony('hunter2')]], before: ['10'], after: ['10', '99'] },
      others: [
        source('10', [old, chrony('hunter2')]),
        source('99', [tuned], {}, { kind: 'KubeletConfig', name: 'performance-cnf' }),
        merge(accepted('performance-cnf', {}), {
          metadata: { ownerReferences: [{ kind: 'PerformanceProfile', name: 'cnf' }] },
        }),
      ],
    });
    expect(changes).toEqual([
      {
        cause: '/etc/kubernetes/kubelet.conf',
        actions: ['Reboot'],
        sources: [{ kind: 'PerformanceProfile', name: 'cnf', machineConfig: '99' }],
        before: { cpuManagerPolicy: null, maxPods: 250 },
        after: { cpuManagerPolicy: 'static', maxPods: 500 },
      },
      {
        cause: '/etc/chrony.conf',
        actions: ['Restart chronyd.service'],
        sources: [{ kind: 'MachineConfig', name: '10', machineConfig: '10' }],
      },
    ]);
  });
});

test('a source is read once, however many kernel arguments it adds', () => {
  const kernelArguments = Array.from({ length: 3000 }, (_, n) => `argument${n}`);
  const [from, to] = [renderedConfig('a'), renderedConfig('b', [], { kernelArguments })].map((config) =>
    MachineConfigs.schema.parse(config),
  );
  let reads = 0;
  const adder = Object.defineProperty({ ...to }, 'spec', { get: () => ++reads && to.spec });
  const sources = [adder, from];
  const blamed = changedParts('kernelArguments', from, to).filter((part) => part.lastWithNewValue(sources) === adder);
  expect([blamed.length, reads]).toEqual([3000, 1]);
});
