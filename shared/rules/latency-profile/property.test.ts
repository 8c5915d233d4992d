import fc from 'fast-check';
import { expect, test } from 'vitest';
import { kubeletConfig, pool } from '../../../sandbox/objects/machine-config.ts';
import { moves, nodeConfig } from '../../../sandbox/stand-ins/latency-operators.ts';
import { frequencyIn } from '../../../sandbox/stand-ins/reading.ts';
import { afterWrites, clusterOf, merge, planWith, viewOf } from '../../../test/support/memory.ts';
import { latencyProfile } from './index.ts';

// Stated again here, so that the rule's own table is not its judge.
const NAMES = ['Default', 'MediumUpdateAverageReaction', 'LowUpdateSlowReaction'];
const FREQUENCIES = ['10s', '20s', '1m0s'];
const GRACE = ['40s', '2m0s', '5m0s'];
const [TARGET, ALLOW, STEP] = ['target-latency-profile', 'allow-rollout', 'latency-step'].map(
  (name) => `poolwarden.dev/${name}`,
);

class World {
  objects = [pool('worker', 'rendered-worker-0'), nodeConfig()];
  find = (kind, name) => this.objects.find((object) => object.kind === kind && object.metadata.name === name);
  frequency = (name) => frequencyIn(viewOf(this.objects), name);
  position = () => NAMES.indexOf(this.find('Node', 'cluster').spec.workerLatencyProfile ?? 'Default');
  graceOf = (config) => GRACE.indexOf(config.extendedArguments['node-monitor-grace-period'][0]);

  put(change) {
    const id = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;
    const existing = this.objects.find((object) => id(object) === id(change));
    this.objects = [
      ...this.objects.filter((object) => object !== existing),
      merge(existing, JSON.parse(JSON.stringify(change))),
    ];
  }

  async move(name) {
    for (const change of await moves[name](viewOf(this.objects))) this.put(change);
  }

  /** One delivery, of which at most `limit` writes land before the function dies. */
  async deliver(limit) {
    for (let count = 0; count < limit; count++) {
      const [{ writes, outcome, message }] = await planWith(clusterOf(this.objects), latencyProfile, 'cluster');
      expect(outcome, message).not.toBe('failed');
      if (writes.length === 0) return;
      await this.judge(writes[0]);
      this.objects = afterWrites(this.objects, [writes[0]]);
    }
  }

  async judge({ kind, name, patch }) {
    const { annotations } = this.find('Node', 'cluster').metadata;
    const position = this.position();
    const manager = this.find('KubeControllerManager', 'cluster');
    if (kind === 'MachineConfig') {
      const written = /Frequency: (\S+)\n$/.exec(atob(patch[1].value.split(',')[1]))[1];
      expect([written, await this.frequency('97-worker-generated-kubelet')]).toEqual([FREQUENCIES[position], written]);
      expect(annotations[ALLOW] === NAMES[position] || TARGET in annotations).toBe(true);
      if (position > FREQUENCIES.indexOf(await this.frequency(name)))
        expect(this.graceOf(manager.spec.observedConfig)).toBe(position);
    } else if (patch.spec) {
      expect(NAMES.indexOf(patch.spec.workerLatencyProfile)).toBe(
        position + Math.sign(NAMES.indexOf(annotations[TARGET]) - position),
      );
      const revision = `config-${manager.status.nodeStatuses[0].currentRevision}`;
      const live = this.objects.find(
        ({ metadata }) => metadata.name === revision && metadata.namespace.endsWith('controller-manager'),
      );
      expect(this.graceOf(JSON.parse(live.data['config.yaml']))).toBe(position);
      expect([FREQUENCIES[position], '15s']).toContain(
        await this.frequency(this.find('MachineConfigPool', 'worker').status.configuration.name),
      );
    }
  }

  async settle(rounds) {
    for (let round = 0; round < rounds; round++) {
      for (const name of Object.keys(moves)) await this.move(name);
      await this.deliver(12);
    }
  }
}

const position = fc.nat(2);
const action = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...Object.keys(moves)).map((name) => ['move', name]) },
  { weight: 4, arbitrary: fc.tuple(fc.constant('deliver'), fc.integer({ min: 1, max: 3 })) },
  { weight: 2, arbitrary: fc.tuple(fc.constantFrom('edit', 'target', 'allow'), position) },
  { weight: 1, arbitrary: fc.tuple(fc.constant('kubeletConfig'), fc.constantFrom(undefined, undefined, '15s')) },
);

async function act(world, what, value) {
  const count = world.objects.filter(({ kind }) => kind === 'KubeletConfig').length;
  if (what === 'move' || what === 'deliver') await world[what](value);
  if (what === 'edit') world.put(nodeConfig(NAMES[value]));
  if (what === 'target' || what === 'allow')
    world.put(nodeConfig(undefined, { [what === 'allow' ? ALLOW : TARGET]: NAMES[value] }));
  if (what === 'kubeletConfig' && count < 4)
    world.put(kubeletConfig(`k${count}`, 'worker', { nodeStatusUpdateFrequency: value }));
}

test('in any order of edits, operator moves and deliveries, no write is early or forbidden, and all ends right', async () => {
  const property = fc.asyncProperty(
    fc.array(action, { minLength: 15, maxLength: 50 }),
    position,
    async (actions, last) => {
      const world = new World();
      world.put(kubeletConfig('k0', 'worker', {}));
      await world.settle(1);
      for (const [what, value] of actions) await act(world, what, value);
      world.put(nodeConfig(undefined, { [TARGET]: NAMES[last], [STEP]: null }));
      await world.settle(9);

      expect(world.position()).toBe(last);
      for (const { metadata } of world.objects.filter((object) => object.metadata.name.startsWith('99-'))) {
        const own = world.find('KubeletConfig', metadata.ownerReferences[0].name).spec.kubeletConfig
          .nodeStatusUpdateFrequency;
        expect(await world.frequency(metadata.name)).toBe(own ?? FREQUENCIES[last]);
      }
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 150 });
});
