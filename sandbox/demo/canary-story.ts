import { CANARY, STOPPED } from '../../shared/annotations.ts';
import { MINUTE_MS } from '../../shared/clock.ts';
import { mcoAnnotation, Nodes } from '../../shared/openshift/core.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { ref } from '../manifest.ts';
import { MCO_V1 } from '../objects/machine-config.ts';
import { poolWithChanges } from '../objects/window.ts';
import { breaking, MachinesStandIn } from '../stand-ins/machines.ts';
import { nodeControllerFor } from '../stand-ins/node-controller.ts';
import type { Story } from './stage.ts';

export const canaryStory: Story = {
  title: 'A bad change goes through every node',
  rule: 'canary',
  problem:
    'OpenShift calls a node healthy when its kubelet is, even if its storage no longer works. With a canary, Poolwarden ' +
    'lets one node go first and compares it with its earlier self. If a fault lasts, Poolwarden stops the pool.',
  async tell(stage) {
    const { admin } = stage;
    const { pool, nodes, configs, objects } = poolWithChanges('web', 3);
    // A fault must last 15 minutes, so it is dated back.
    const machines = new MachinesStandIn(admin, { random: () => 0, faultAgeMs: 20 * MINUTE_MS });
    const operator = await nodeControllerFor(stage.sandbox, 'web', { machines });
    const target = (name: string): Promise<void> => admin.patch(pool, { spec: { configuration: { name } } });
    const nodesOn = async (config: string): Promise<number> => {
      while (await operator.step()) await stage.settle();
      const all = (await admin.list(Nodes)).map((node) => Nodes.schema.parse(node));
      return all.filter((node) => mcoAnnotation(node, 'currentConfig') === config).length;
    };

    await stage.prepare(async () => {
      await admin.apply(...objects);
      await admin.annotate(
        ref({ apiVersion: MCO_V1, kind: 'MachineConfig' }, configs.reboot),
        breaking('daemon-unready'),
      );
      await operator.step();
    });
    await stage.does('you', `oc annotate mcp web ${CANARY}=30m`, () => admin.annotate(pool, { [CANARY]: '30m' }));
    await stage.does('you', 'Add a kernel argument that breaks storage.', () => target(configs.reboot));
    await stage.does('stand-in', 'Node web-0 reboots, as if 20 minutes ago.', () => nodesOn(configs.reboot));
    await stage.check('The pool is stopped after one of three nodes.', async () => {
      const updated = await nodesOn(configs.reboot);
      return updated === 1 && (await stage.read(Pools, 'web'))?.metadata.annotations[STOPPED];
    });
    await stage.looks('pools', 'web');
    await stage.does('you', 'Revert the change.', () => target(configs.start));
    await stage.prepare(() => stage.runs('resume', 'web'));
    await stage.prepare(() => nodesOn(configs.start));
    await stage.check('All three nodes run the old config.', async () => (await nodesOn(configs.start)) === 3);
    // A later story waits for every pool of workers.
    await stage.prepare(async () => {
      await machines.report([]);
      for (const object of [pool, ...nodes]) await admin.remove(object);
    });
  },
};
