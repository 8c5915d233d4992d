import { TARGET_PROFILE } from '../../shared/annotations.ts';
import { CLUSTER } from '../../shared/openshift/core.ts';
import { NodeConfigs, PROFILES } from '../../shared/openshift/latency.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { nodeConfig } from '../objects/latency.ts';
import { kubeletConfig, pool } from '../objects/machine-config.ts';
import { moves, play } from '../stand-ins/latency-operators.ts';
import { frequencyIn } from '../stand-ins/reading.ts';
import type { Story } from './stage.ts';

const [, medium, low] = PROFILES;

export const latencyStory: Story = {
  title: 'A latency profile never reaches the workers',
  rule: 'latency-profile',
  problem:
    'A new profile skips the configs that KubeletConfigs generate, and those win. From Default to Low it also takes two steps that someone must time.',
  async tell(stage) {
    const { admin } = stage;
    const worker = pool('worker', 'rendered-worker-0');
    const profileIs = (name: string) => async (): Promise<boolean> =>
      (await admin.reader.get(NodeConfigs, CLUSTER))?.spec.workerLatencyProfile === name;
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
    await stage.does('you', `Ask for ${low.name}, with one annotation.`, () =>
      admin.annotate(nodeConfig(), { [TARGET_PROFILE]: low.name }),
    );
    await operators(
      'The operators take the profile, and leave both 99s at 10s.',
      'generate97',
      'generate98',
      'observeProfile',
      'makeRevision',
    );
    await operators('The control plane finishes rolling.', 'rollControlPlane', 'render');
    await stage.check('No second step while the workers still run 10s.', profileIs(medium.name));
    await operators('The workers reboot into 20s.', 'rebootWorkers');
    await operators(
      'The operators take that profile too.',
      'generate97',
      'generate98',
      'observeProfile',
      'makeRevision',
      'rollControlPlane',
    );
    await operators('The workers reboot again.', 'render', 'rebootWorkers');
    await stage.check(`The profile is ${low.name}, and the workers report every ${low.frequency}.`, async () => {
      const running = (await admin.reader.get(Pools, 'worker'))?.status.configuration.name ?? '';
      return (await profileIs(low.name)()) && (await frequencyIn(admin, running)) === low.frequency;
    });
  },
};
