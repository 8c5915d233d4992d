import { mcoAnnotation, Nodes } from '../../shared/openshift/core.ts';
import { poolWithChanges, windowInThreeDays } from '../objects/window.ts';
import { nodeControllerFor } from '../stand-ins/node-controller.ts';
import type { Story } from './stage.ts';

export const windowStory: Story = {
  title: 'Nothing keeps a reboot out of business hours',
  rule: 'window',
  problem:
    'OpenShift rolls a change out as soon as it is applied. With a maintenance window, Poolwarden lets a ' +
    'harmless change pass at once, and keeps a reboot waiting. An admission policy, the guard, refuses ' +
    'the start of a node outside the window, even while Poolwarden is down.',
  async tell(stage) {
    const { admin } = stage;
    const { pool, configs, objects } = poolWithChanges('shop', 3);
    const operator = await nodeControllerFor(stage.sandbox, 'shop');
    const target = (name: string): Promise<void> => admin.patch(pool, { spec: { configuration: { name } } });
    const nodesOn = (config: string, count: number) => async (): Promise<boolean> => {
      await operator.settle();
      const nodes = (await admin.list(Nodes)).map((node) => Nodes.schema.parse(node));
      return nodes.filter((node) => mcoAnnotation(node, 'currentConfig') === config).length === count;
    };

    await stage.prepare(() => admin.apply(...objects));
    await stage.runs('window', 'set', 'shop', windowInThreeDays());
    await stage.does('you', 'Change chrony.conf, which only restarts a service.', () => target(configs.harmless));
    await stage.check('The window is closed, and all three nodes have the change.', nodesOn(configs.harmless, 3));
    await stage.does('you', 'Add a kernel argument, which needs a reboot.', () => target(configs.both));
    await stage.does('stand-in', 'Another operator unpauses the pool.', async () => {
      await admin.patch(pool, { spec: { paused: false } });
      await operator.settle();
    });
    await stage.check('No node has started.', nodesOn(configs.both, 0));
    await stage.looks('pools', 'shop');
    await stage.prepare(() => stage.runs('window', 'open', 'shop', '--for', '2h'));
    await stage.check('All three nodes have rebooted.', nodesOn(configs.both, 3));
  },
};
