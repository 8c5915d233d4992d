import { execFile } from 'node:child_process';
import type { Manifest } from '../manifest.ts';
import { MCO } from '../objects/core.ts';
import { renderedConfig } from '../objects/layering.ts';
import { cordoned, machineConfig, pool, poolNode } from '../objects/machine-config.ts';
import { launcher } from '../running-function.ts';
import { NodeControllerStandIn } from '../stand-ins/node-controller.ts';
import type { Stage, Story } from './stage.ts';

/** Runs a command as a person would, and gives what it printed whatever its exit code. */
function poolwarden({ sandbox }: Stage, ...words: string[]): Promise<string> {
  const args = [launcher(), ...words, '--kubeconfig', sandbox.kubeconfig];
  return new Promise((resolve) =>
    execFile(process.execPath, args, { env: {} }, (_, stdout, stderr) => resolve(stdout + stderr)),
  );
}

export const stalledStory: Story = {
  title: 'A pool stalls, and no condition says so',
  rule: 'pool-health',
  problem:
    'One cordoned node takes up the whole of maxUnavailable. The pool says that it is updating, and no node ever starts.',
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
    await stage.does('stand-in', 'Pool gpu rendered a change long ago, when gpu-1 was already cordoned.', async () => {
      const configuration = { name: 'rendered-gpu-2', source: [{ name: '50-gpu-hugepages' }] };
      const machineConfigSelector = { matchLabels: { [`${MCO}/role`]: 'gpu' } };
      await admin.patch(gpu, { spec: { configuration, machineConfigSelector } });
      await operator.step();
    });
    await stage.check('poolwarden status shows the pool as blocked.', async () =>
      /blocked +pool-health gpu/.test(await findings()),
    );
    stage.shows('poolwarden pools gpu', await poolwarden(stage, 'pools', 'gpu'));
    await stage.does('you', 'oc adm uncordon gpu-1', () =>
      admin.patch(node('gpu-1'), { spec: { unschedulable: false, taints: null } }),
    );
    await stage.does('stand-in', 'The nodes drain and reboot, one at a time.', async () => {
      while (await operator.step());
    });
    await stage.check('The pool is updated, and the finding is gone.', async () => {
      return (
        (await poolwarden(stage, 'pools', 'gpu')).includes('gpu is updated') &&
        !(await findings()).includes('pool-health gpu')
      );
    });
  },
};
