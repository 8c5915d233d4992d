import type { Manifest } from '../manifest.ts';
import { MCO } from '../objects/core.ts';
import { renderedConfig } from '../objects/layering.ts';
import { cordoned, machineConfig, pool, poolNode } from '../objects/machine-config.ts';
import { NodeControllerStandIn } from '../stand-ins/node-controller.ts';
import { poolwarden } from './command.ts';
import type { Story } from './stage.ts';

export const stalledStory: Story = {
  title: 'A pool stalls, and no condition says so',
  rule: 'pool-health',
  problem:
    'A cordoned node counts as unavailable. If maxUnavailable is 1, that one node stops the update of the whole pool, but the pool only says that it is updating. Poolwarden reports the stall, and names the node that causes it.',
  async tell(stage) {
    const { admin } = stage;
    const operator = new NodeControllerStandIn(admin, 'gpu');
    const gpu = pool('gpu', 'rendered-gpu-1', { nodes: 3 });
    const node = (name: string): Manifest => poolNode(name, ['gpu'], 'rendered-gpu-1');
    const hugepages = { kernelArguments: ['hugepages=16'] };
    const findings = (): Promise<string> => poolwarden(stage, 'status');

    await stage.prepare(() =>
      admin.apply(
        renderedConfig('rendered-gpu-1'),
        renderedConfig('rendered-gpu-2', [], hugepages),
        machineConfig('50-gpu-hugepages', [], hugepages, { labels: { [`${MCO}/role`]: 'gpu' } }),
        node('gpu-0'),
        cordoned(node('gpu-1')),
        node('gpu-2'),
        gpu,
      ),
    );
    await stage.does('stand-in', 'Pool gpu has long had a new config, but node gpu-1 is cordoned.', async () => {
      const configuration = { name: 'rendered-gpu-2', source: [{ name: '50-gpu-hugepages' }] };
      const machineConfigSelector = { matchLabels: { [`${MCO}/role`]: 'gpu' } };
      await admin.patch(gpu, { spec: { configuration, machineConfigSelector } });
      await operator.step();
    });
    await stage.check('"poolwarden status" shows pool gpu as blocked.', async () =>
      /blocked +pool-health gpu/.test(await findings()),
    );
    await stage.looks('pools', 'gpu');
    await stage.does('you', 'oc adm uncordon gpu-1', () =>
      admin.patch(node('gpu-1'), { spec: { unschedulable: false, taints: null } }),
    );
    await stage.does('stand-in', 'The nodes drain and reboot, one at a time.', async () => {
      while (await operator.step()) await stage.settle();
    });
    await stage.check('Pool gpu is updated, and no longer blocked.', async () => {
      return (
        (await poolwarden(stage, 'pools', 'gpu')).includes('gpu is updated') &&
        !(await findings()).includes('pool-health gpu')
      );
    });
    const history = (): Promise<string> => poolwarden(stage, 'history', 'gpu-1');
    await stage.check('The rule history has recorded why gpu-1 rebooted.', async () =>
      /gpu-1 rebooted .*kernelArguments/s.test(await history()),
    );
    await stage.looks('history', 'gpu-1');
  },
};
