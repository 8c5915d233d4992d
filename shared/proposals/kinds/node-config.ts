import { ALLOW_ROLLOUT, TARGET_PROFILE } from '../../annotations.ts';
import { CLUSTER } from '../../openshift/core.ts';
import {
  intervalOf,
  NodeConfigs,
  PROFILES,
  type Profile,
  profileNamed,
  stepsBetween,
} from '../../openshift/latency.ts';
import { generatorOf, KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isCustom, ROLE } from '../../openshift/pools.ts';
import type { SourceConfig } from '../../rollouts/render/source-config.ts';
import {
  type Consequence,
  describeEdit,
  estimated,
  noted,
  probablyNoEffect,
  refused,
  warned,
} from '../consequences.ts';
import { type Draft, everyPool, poolsReachedFrom, winnerOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { changedSpecFields, type Manifest, parseAs, specOf } from '../manifest.ts';
import { kubeletOwnerOf, payloadOfOwner, settingsIn } from './generated-config.ts';

/** `nodes.config/cluster`: the worker latency profile, and the cgroup mode. */
export function judgeNodeConfig(edit: Edit, draft: Draft): Consequence[] {
  const { before, after } = edit;
  const unknown = (message: string): Consequence => estimated(edit, everyPool(draft), { cost: 'unknown' }, message);
  const prohibited = (why: string): Consequence[] => [
    refused(edit, ['worker'], 'ActionProhibited', `The cluster would refuse ${describeEdit(edit)}. ${why}`),
  ];
  if (!after) {
    const message = `${describeEdit(edit)} changes no config now, but it may change one when the Machine Config Operator next restarts.`;
    return [unknown(message)];
  }
  if (edit.name !== CLUSTER) return prohibited(`An object of this kind must have the name ${CLUSTER}.`);
  if (!edit.isBeforeKnown) return [unknown(NOT_READ)];

  const was = profileOf(before);
  const is = profileOf(after);
  if (!is)
    return prohibited(
      `Its spec.workerLatencyProfile is not a known profile. Use one of ${PROFILES.map(({ name }) => name).join(', ')}.`,
    );
  if (was && stepsBetween(was, is) > 1) {
    return prohibited(
      `The latency profile may not change from ${was.name} to ${is.name} in one step. ${cureForTwoSteps(is)}`,
    );
  }
  const isSet = (name: string): boolean =>
    name in after.metadata.annotations && after.metadata.annotations[name] !== before?.metadata.annotations[name];
  const movesProfile = was !== is || isSet(TARGET_PROFILE) || isSet(ALLOW_ROLLOUT);
  const others = changedSpecFields(before, after).filter(
    (key) => !['workerLatencyProfile', 'cgroupMode'].includes(key),
  );
  return [
    ...(movesProfile ? profileConsequences(edit, after, is, was !== is, draft) : []),
    ...cgroupConsequences(edit, draft),
    ...others.map((field) =>
      unknown(`Poolwarden does not know what a change of spec.${field} in nodes.config/cluster costs.`),
    ),
  ];
}

function profileOf(config: Manifest | undefined): Profile | undefined {
  return profileNamed(config ? parseAs(NodeConfigs.schema, config).spec.workerLatencyProfile : '');
}

function cgroupConsequences(edit: Edit, draft: Draft): Consequence[] {
  const [was, is] = [edit.before, edit.after].map((config) => specOf(config).cgroupMode || '');
  if (was === is) return [];
  // The meaning of an empty mode depends on the release, so the kernel arguments of each pool's target decide.
  const argument = `systemd.unified_cgroup_hierarchy=${is === 'v1' ? 0 : 1}`;
  const pools = [...draft.pools.values()].filter(
    ({ spec }) => !draft.configs.get(spec.configuration.name)?.spec.kernelArguments.includes(argument),
  );
  const same = 'The nodes already use the cgroup mode that the proposed nodes.config/cluster asks for.';
  if (pools.length === 0) return [probablyNoEffect(edit, everyPool(draft), same)];
  const message = `${describeEdit(edit)} changes the cgroup mode. That changes kernel arguments, which reboots the nodes.`;
  return [estimated(edit, pools.map(nameOf), { cost: 'reboot', cause: 'kernelArguments' }, message)];
}

/**
 * What a new latency profile, or an annotation that allows its reboot, does to each pool that selects the role
 * `worker`.
 */
function profileConsequences(
  edit: Edit,
  config: Manifest,
  profile: Profile,
  isNew: boolean,
  draft: Draft,
): Consequence[] {
  const { annotations } = config.metadata;
  const target = PROFILES.find(({ name }) => name === annotations[TARGET_PROFILE]);
  const goal = isNew ? profile : (target ?? profile);
  const hasConsent = annotations[ALLOW_ROLLOUT] === profile.name || !!target;
  const steps = stepsBetween(target ?? profile, profile) + Number(isNew);

  return poolsReachedFrom(['worker'], draft).flatMap((name): Consequence[] => {
    const pool = draft.pools.get(name);
    const winner = pool && winnerOf(KUBELET_CONF, pool, draft.configs);
    const unaffected = `The latency profile ${goal.name} changes nothing in pool ${name}`;
    const spared = (why: string): Consequence[] => [probablyNoEffect(edit, [name], `${unaffected}, because ${why}.`)];
    const owner = winner && kubeletOwnerOf(winner);
    if (isNew && pool && isCustom(pool) && winner?.metadata.labels[ROLE] === 'worker')
      return lossOfInheritance(edit, name, winner);
    const ownSource = winner && whyProfileIsIgnored(winner, draft);
    if (ownSource) return spared(ownSource);
    const running = settingsIn(winner)?.nodeStatusUpdateFrequency;
    if (steps < 2 && typeof running === 'string' && intervalOf(running) === intervalOf(goal.frequency))
      return spared(`the pool's kubelets already report their status every ${goal.frequency}`);

    return [
      estimated(edit, [name], { cost: 'by-policy', cause: KUBELET_CONF }, describeNewProfile(goal, steps)),
      ...(owner && !hasConsent ? [warned(edit, [name], 'NeedsConsent', askForConsent(owner, profile))] : []),
    ];
  });
}

function lossOfInheritance(edit: Edit, name: string, winner: SourceConfig): Consequence[] {
  const problem =
    `Pool ${name} inherits its kubelet.conf from MachineConfig ${nameOf(winner)} of pool worker. On any ` +
    `change of the latency profile, OpenShift generates a separate kubelet MachineConfig for pool ${name}, ` +
    'with the default settings and without the profile.';
  const effect = 'That can reboot its nodes at once, without any annotation.';
  const loss =
    `Pool ${name} would lose the kubelet settings that it inherits from pool worker. Pause the pool first ` +
    'with `poolwarden stop`, and give it its own KubeletConfig or PerformanceProfile.';
  return [
    estimated(edit, [name], { cost: 'by-policy', cause: KUBELET_CONF }, `${problem} ${effect}`),
    noted(edit, [name], 'InheritingPool', loss),
  ];
}

/** `winner` is the config from which a pool gets its kubelet.conf. */
function whyProfileIsIgnored(winner: SourceConfig, draft: Draft): string | undefined {
  if (winner.metadata.labels[ROLE] !== 'worker' || !generatorOf(winner))
    return `the pool's kubelet.conf comes from MachineConfig ${nameOf(winner)}`;
  const own = payloadOfOwner(winner, draft)?.nodeStatusUpdateFrequency;
  return own && own !== '0s'
    ? `KubeletConfig ${kubeletOwnerOf(winner)} sets nodeStatusUpdateFrequency itself`
    : undefined;
}

const NOT_READ =
  'Poolwarden could not read the present nodes.config/cluster, so the cost of changing it is unknown. ' +
  'If you use a dump, add the output of: oc get nodes.config.openshift.io -o yaml';

function cureForTwoSteps(goal: Profile): string {
  return (
    `Change to ${PROFILES[1].name} first. Or leave the spec as it is and set the annotation ` +
    `${TARGET_PROFILE}=${goal.name}, so that Poolwarden makes both steps. In both cases the workers reboot twice.`
  );
}

function describeNewProfile(goal: Profile, steps: number): string {
  const inSteps = steps > 1 ? ` The profile is reached in ${steps} steps, and each step needs its own reboot.` : '';
  return (
    `The latency profile ${goal.name} sets nodeStatusUpdateFrequency to ${goal.frequency} in kubelet.conf. ` +
    `By default, a change of that file reboots the nodes.${inSteps}`
  );
}

function askForConsent(owner: string, profile: Profile): string {
  return (
    `The nodes get their kubelet.conf from KubeletConfig ${owner}, and the Machine Config Operator does not update ` +
    'that file for a new latency profile. Poolwarden updates it once you allow the reboot. To allow it, set the ' +
    `annotation ${ALLOW_ROLLOUT}=${profile.name} on nodes.config/cluster.`
  );
}
