import { describe, expect, test } from 'vitest';
import { RESTART_CHRONY } from '../../../sandbox/objects/machine-config.ts';
import {
  cluster,
  config,
  costs,
  edited,
  newChrony,
  object,
  smallCluster,
  textFile,
  whatIf,
  withFiles,
} from '../../../test/support/what-if.ts';

describe('disruption policies', () => {
  const configuration = (...files) =>
    object('operator.openshift.io/v1', 'MachineConfiguration', 'cluster', { nodeDisruptionPolicy: { files } });

  test('that are missing are suggested, and those that are proposed decide', async () => {
    expect((await whatIf(cluster, [newChrony])).worker.sparingPolicy).toEqual({
      files: ['/etc/chrony.conf'],
      units: [],
    });
    const report = await whatIf(cluster, [
      newChrony,
      config('60', withFiles(textFile('/etc/free'))),
      configuration(RESTART_CHRONY),
    ]);
    expect(report.worker).toMatchObject({
      exact: true,
      forecast: { reboot: false, actions: ['Restart chronyd.service'] },
    });
  });

  test('are not suggested where somebody has asked for the reboot, or on 4.16', async () => {
    const asked = configuration({ path: '/etc', actions: [{ type: 'Reboot' }] });
    const old = smallCluster({ release: '4.16.0' }).filter(({ kind }) => kind !== 'MachineConfiguration');
    for (const { worker } of [await whatIf(cluster, [newChrony, asked]), await whatIf(old, [newChrony])])
      expect([worker.forecast.reboot, worker.sparingPolicy]).toEqual([true, null]);
  });

  test('that are removed no longer spare a reboot', async () => {
    const free = { path: '/etc/free', actions: [{ type: 'None' }] };
    const given = edited(cluster, 'cluster', (each) => Object.assign(each, { spec: configuration(free).spec }));
    expect(costs(await whatIf(given, [config('60', withFiles(textFile('/etc/free'))), configuration()]))[1]).toBe(
      'reboot?',
    );
  });
});

const withPolicy = (actions) =>
  object('operator.openshift.io/v1', 'MachineConfiguration', 'cluster', {
    nodeDisruptionPolicy: { files: [{ path: '/etc/new', actions }] },
  });

test.each([[[{ type: 'CHOOSE' }]], [[{ type: 'reboot' }]], [[{ type: 'Restart' }]], [[]]])(
  'the actions %j spare no reboot',
  async (actions) => {
    const report = await whatIf(cluster, [withPolicy(actions), config('60-new', withFiles(textFile('/etc/new')))]);
    expect([report.fails, report.blockers[0].reason, report.worker.forecast.reboot]).toEqual([
      true,
      'InvalidPolicy',
      true,
    ]);
  },
);
