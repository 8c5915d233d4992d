import { HOLD_OPT_IN, ROLLOUT } from '../../annotations.ts';
import type { Access } from '../../engine/access.ts';
import { type Cleanup, defineRule, type Rule } from '../../engine/rule.ts';
import { isPausedByUs } from '../../gates/ownership.ts';
import { CLUSTER, Nodes } from '../../openshift/core.ts';
import { MachineConfigurations } from '../../openshift/disruption.ts';
import { OsBuilds, OsConfigs } from '../../openshift/layering.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { Pools } from '../../openshift/pools.ts';
import { pauseGrant } from '../pool-write.ts';
import { hasOurAnnotations, keys, observe, type Snapshot } from './observe.ts';
import { plan, planCleanup, whenWritesAreOff } from './plan.ts';
import { reasons } from './verdicts.ts';

export const optedIn = {
  expression: `oldObject.metadata.?annotations[?'${HOLD_OPT_IN}'].orValue('').lowerAscii() == 'true'`,
  words: `the annotation ${HOLD_OPT_IN}=true`,
};

export const access: Access = {
  reads: [
    { resource: Pools, verbs: ['get', 'list'] },
    { resource: MachineConfigs, verbs: ['get'] },
    { resource: OsConfigs, verbs: ['list'] },
    { resource: OsBuilds, verbs: ['list'] },
    { resource: MachineConfigurations, verbs: ['get'], names: [CLUSTER] },
    { resource: Nodes, verbs: ['get', 'list'] },
  ],
  writes: [pauseGrant([ROLLOUT], optedIn)],
};

const cleanup: Cleanup = {
  keys: async ({ reader }) => (await reader.list(Pools)).filter(hasOurAnnotations).map(nameOf),
  async observe(name, { reader }) {
    const pool = await reader.get(Pools, name);
    if (!pool) return undefined;
    const target = isPausedByUs(pool) ? await reader.get(MachineConfigs, pool.spec.configuration.name) : undefined;
    const plan = planCleanup(pool, target, reader.now());
    return { subject: { resource: Pools, object: pool }, plan, whenIgnored: whenWritesAreOff({ pool }) };
  },
};

export const rollout: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'rollout',
  summary:
    'reports whether a pending change will drain or reboot nodes, and can pause a pool until its layered image is ready',
  reasons,
  access,
  keyKind: Pools,
  keys,
  observe,
  plan,
  whenWritesAreOff,
  resultFields: (snapshot) => ({ forecast: snapshot?.change?.forecast ?? null }),
  cleanup,
});
