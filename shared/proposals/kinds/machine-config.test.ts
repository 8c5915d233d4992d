import { describe, expect, test } from 'vitest';
import {
  cluster,
  config,
  costs,
  edited,
  named,
  newArgument,
  newChrony,
  said,
  smallCluster,
  textFile,
  whatIf,
  withFiles,
} from '../../../test/support/what-if.ts';

describe('a MachineConfig', () => {
  test('reaches every pool that selects it, with its values, its source and the order of nodes', async () => {
    const report = await whatIf(cluster, [newArgument]);
    expect(costs(report)).toEqual(['nothing', 'reboot', 'reboot']);
    expect(report.cnf).toMatchObject({
      nodes: { total: 2, left: 2, atOnce: 1 },
      batches: [['cnf-0'], ['cnf-1']],
      changes: [
        { cause: 'kernelArguments', before: ['nosmt'], after: ['nosmt', 'quiet'], sources: [{ name: '60-new' }] },
      ],
      sparingPolicy: null,
    });
  });

  test('is replaced whole, so a removed argument counts', async () => {
    const { worker } = await whatIf(cluster, [config('50-args', {})]);
    expect(worker.changes).toEqual([
      {
        cause: 'kernelArguments',
        actions: ['Reboot'],
        before: ['nosmt'],
        after: [],
        sources: [{ kind: 'MachineConfig', name: '50-args', machineConfig: '50-args' }],
      },
    ]);
  });

  test('is deleted if only the base has it, or by --delete', async () => {
    const base = [named(cluster, '50-args'), named(cluster, '50-chrony')];
    const reports = [
      await whatIf(cluster, [base[1]], { base }),
      await whatIf(cluster, [], { deleted: ['mc/50-args'] }),
    ];
    for (const report of reports) expect([costs(report)[1], report.removalsChecked]).toEqual(['reboot', true]);
    expect((await whatIf(cluster, [base[1]])).removalsChecked).toBe(false);
    await expect(whatIf(cluster, [], { deleted: ['MachineConfig/typo'] })).rejects.toThrow('no MachineConfig typo');
  });

  test('says that a later one overrides it, or that no pool selects it', async () => {
    const report = await whatIf(cluster, [config('10-a', newChrony.spec), config('10-b', newArgument.spec, 'wrker')]);
    expect(costs(report)).toEqual(['nothing', 'nothing', 'nothing']);
    expect(said(report.worker, 'Overridden')).toMatch(
      /10-a has no effect on contents of \/etc\/chrony.conf.*50-chrony/,
    );
    expect(said(report, 'NoPoolSelects')).toMatch(/10-b.*wrker/);
  });

  test('that cannot render blocks its pools, and deleting it is free', async () => {
    const bad = config('60-bad', withFiles(textFile('etc/a')));
    const report = await whatIf(cluster, [bad, newArgument]);
    expect([report.fails, report.master.blockers, report.cnf.forecast]).toEqual([true, [], null]);
    expect(report.cnf.blockers).toMatchObject([{ reason: 'RenderFails', kind: 'MachineConfig', name: '60-bad' }]);
    expect((await whatIf([...cluster, bad], [newArgument])).fails).toBe(true);
    expect(await whatIf([...cluster, bad], [], { deleted: ['mc/60-bad'] })).toMatchObject({
      fails: false,
      worker: { forecast: null },
    });
  });

  test('that is unreconcilable degrades a node up to 4.15', async () => {
    const { worker, fails } = await whatIf(smallCluster({ release: '4.15.0' }), [config('60', { fips: true })]);
    expect([fails, worker.blockers.map(({ reason }) => reason)]).toEqual([true, ['Unreconcilable']]);
  });

  test('cannot set the image of a pool that has an image stream', async () => {
    const streamed = edited(cluster, 'master', ({ spec }) =>
      Object.assign(spec, { osImageStream: { name: 'rhel-10' } }),
    );
    const { master } = await whatIf(streamed, [config('60', { osImageURL: 'os:2' }, 'master')]);
    expect(said(master, 'RenderFails')).toContain('osImageStream');
  });

  test('reboots nothing in a pool that has no node', async () => {
    const empty = edited(cluster, 'cnf', ({ status }) => Object.assign(status, { machineCount: 0 })).filter(
      ({ kind, metadata }) => kind !== 'Node' || !metadata.name.startsWith('cnf'),
    );
    const { cnf } = await whatIf(empty, [newArgument]);
    expect([cnf.forecast, said(cnf, 'NoNodes')]).toEqual([null, expect.stringContaining('no node')]);
  });
});
