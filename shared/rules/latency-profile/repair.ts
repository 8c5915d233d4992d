import { ALLOW_ROLLOUT } from '../../annotations.ts';
import { replaceValue } from '../../cluster/planned-writes.ts';
import { noWrites, type Plan, type Step, withWrites } from '../../engine/plan.ts';
import { type Verdict, verdictOf } from '../../engine/verdict.ts';
import { CONTROLLER_MANAGER, holdsProfile, intervalOf, type Profile } from '../../openshift/latency.ts';
import {
  KUBELET_CONF,
  type MachineConfig,
  MachineConfigs,
  requireKubeletConf,
} from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { counted, listed } from '../../text.ts';
import { withFrequency } from './edit-frequency.ts';
import { frequencyOf, hasFrequency, ownFrequency } from './frequency.ts';
import type { Workers } from './observe.ts';
import { verdict } from './reasons.ts';
import { unsettled, upgradeUnderWay, waitForControlPlane, waitForKubeletController } from './waits.ts';

/** Undefined if no 99 is stale. It is all or nothing: a repair done in part could cost a second reboot. */
export function repair(workers: Workers, profile: Profile, frequency: string, hasConsent: boolean): Plan | undefined {
  const stale = workers.configs99.filter(
    ({ config, owner }) => !ownFrequency(owner) && !hasFrequency(config, frequency),
  );
  if (stale.length === 0) return undefined;
  const configs = stale.map(({ config }) => config);

  const orphan = (config: MachineConfig): Verdict =>
    waitForKubeletController(`remove MachineConfig ${nameOf(config)}, which no KubeletConfig owns`, nameOf(config));
  const edits = configs.map((config) => edit(config, profile, frequency));
  const obstacles = [
    ...stale.map(({ config, owner }) => (owner ? unsettled(owner) : orphan(config))),
    upgradeUnderWay(workers, configs),
    ...edits.filter((entry) => 'outcome' in entry),
  ].filter((obstacle) => obstacle !== undefined);
  const obstacle = obstacles.find(({ outcome }) => outcome === 'blocked') ?? obstacles[0];
  if (obstacle) return noWrites(obstacle);
  if (!hasConsent) return noWrites(needsConsent(workers, configs, profile, frequency));

  const lengthens = configs.some((config) => intervalOf(frequency) > intervalOf(frequencyOf(config)));
  const lag = lengthens ? waitForGracePeriod(workers, profile) : undefined;
  // They are in merge order, so the winner is written last and the workers reboot once.
  const [first, ...others] = edits.filter((entry) => 'write' in entry);
  return lag ? noWrites(lag) : first && withWrites(first, ...others);
}

function edit(config: MachineConfig, profile: Profile, frequency: string): Step | Verdict {
  const conf = requireKubeletConf(config);
  const edited = withFrequency(conf, frequency);
  if (!edited) {
    const problem = `${nameOf(config)} is stale, but its kubelet.conf is not in a form that the Machine Config Operator generates.`;
    return verdict('UnknownEncoding', `${problem} Edit the spec of its KubeletConfig, which has it generated anew.`);
  }
  return {
    write: replaceValue(
      MachineConfigs,
      config,
      `/spec/config/storage/files/${conf.index}/contents/source`,
      edited.source,
    ),
    why: verdict(
      'FrequencyStale',
      `${nameOf(config)} goes from ${frequencyOf(config)} to ${frequency}, as ${profile.name} asks.`,
    ),
    changes: [{ label: KUBELET_CONF, before: conf.text, after: edited.text }],
    charge: { wanted: [nameOf(config), frequency] },
  };
}

function needsConsent(
  { affected, configs99 }: Workers,
  stale: MachineConfig[],
  profile: Profile,
  frequency: string,
): Verdict {
  const names = listed(stale.map((config) => `${nameOf(config)} (${frequencyOf(config)})`));
  const pools = affected.map(({ pool, nodes }) => {
    const size = nodes.length || pool.status.machineCount;
    const count = size > 0 ? counted(size, 'node') : 'any nodes';
    return `${count} of pool ${nameOf(pool)}${nodes.length > 0 ? ` (${listed(nodes, 5)})` : ''}`;
  });
  const cost =
    stale.at(-1) === configs99.at(-1)?.config
      ? 'The repair drains and reboots'
      : 'None of them wins today, so the repair should spare';
  const consent = `oc annotate nodes.config/cluster ${ALLOW_ROLLOUT}=${profile.name} --overwrite`;
  return verdict(
    'NeedsConsent',
    `${profile.name} asks for ${frequency}, which has not reached ${names}. ${cost} ${listed(pools, 5)}. To allow it: ${consent}`,
  );
}

/** A kubelet that reports more slowly than the control plane's grace period goes NotReady. */
function waitForGracePeriod({ controlPlane }: Workers, profile: Profile): Verdict | undefined {
  const part = controlPlane.find(({ operand }) => operand === CONTROLLER_MANAGER);
  if (part?.gap) return verdictOf(part.gap);
  if (!part?.operator || holdsProfile(CONTROLLER_MANAGER, part.operator.spec.observedConfig, profile)) return undefined;
  return waitForControlPlane(
    `Waiting for the KubeControllerManager to take the grace period of ${profile.name} (${profile.gracePeriod}) before the kubelets slow down.`,
    part,
  );
}
