import { TARGET_PROFILE } from '../../shared/annotations.ts';
import { CLUSTER } from '../../shared/openshift/core.ts';
import { KubeletConfigs } from '../../shared/openshift/kubelet-configs.ts';
import { NodeConfigs, PROFILES } from '../../shared/openshift/latency.ts';
import { MachineConfigs } from '../../shared/openshift/machine-configs.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { kubeletConfig, pool } from '../objects/machine-config.ts';
import { moves, nodeConfig, play } from '../stand-ins/latency-operators.ts';
import { frequencyIn } from '../stand-ins/reading.ts';
import type { Story } from './stage.ts';

const [, medium, low] = PROFILES;

export const latencyStory: Story = {
  title: 'A latency profile never reaches the workers',
  rule: 'latency-profile',
  problem:
    'The worker latency profile sets how often the kubelets report their status. When the profile changes, ' +
    'OpenShift does not update the MachineConfigs that it generated from KubeletConfigs, so the workers keep the ' +
    'old value. ' +
    'Also, a change from Default to LowUpdateSlowReaction needs two steps, and the second must wait for the first. ' +
    'Poolwarden corrects the MachineConfigs, and takes each step at the right time.',
  async tell(stage) {
    const { admin } = stage;
    const worker = pool('worker', 'rendered-worker-0');
    const profileIs = (name: string) => async (): Promise<boolean> =>
      (await stage.read(NodeConfigs, CLUSTER))?.spec.workerLatencyProfile === name;
    async function operators(what: string, ...played: (keyof typeof moves)[]): Promise<void> {
      await stage.does('stand-in', what, () => play(admin, ...played.map((name) => moves[name])));
      await stage.sweep('node-config');
    }

    await stage.prepare(async () => {
      await admin.apply(
        worker,
        kubeletConfig('more-pods', 'worker', { maxPods: 300 }),
        kubeletConfig('pids', 'worker', { podPidsLimit: 8192 }),
      );
      await admin.apply(nodeConfig('Default'));
      await play(admin, ...Object.values(moves));
    });
    await stage.does('you', `Set ${TARGET_PROFILE} to ${low.name}.`, () =>
      admin.annotate(nodeConfig(), { [TARGET_PROFILE]: low.name }),
    );
    await operators(
      'OpenShift accepts the first step, but leaves two MachineConfigs stale.',
      'generate97',
      'generate98',
      'observeProfile',
      'makeRevision',
    );
    await operators('The control plane rolls it out.', 'rollControlPlane', 'render');
    await stage.check('The second step waits for the workers.', profileIs(medium.name));
    await operators('The workers reboot, and now report every 20s.', 'rebootWorkers');
    await operators(
      'OpenShift accepts the second step.',
      'generate97',
      'generate98',
      'observeProfile',
      'makeRevision',
      'rollControlPlane',
    );
    await operators('The workers reboot again.', 'render', 'rebootWorkers');
    await stage.check(`The workers now report every ${low.frequency}.`, async () => {
      const running = (await stage.read(Pools, 'worker'))?.status.configuration.name ?? '';
      return (await profileIs(low.name)()) && (await frequencyIn(admin, running)) === low.frequency;
    });
    // The pools of the later stories would select this story's MachineConfigs.
    await stage.prepare(async () => {
      for (const object of [
        nodeConfig(),
        worker,
        ...(await admin.list(KubeletConfigs)),
        ...(await admin.list(MachineConfigs)),
      ])
        await admin.remove(object);
    });
  },
};
