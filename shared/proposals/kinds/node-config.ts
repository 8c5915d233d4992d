import { ALLOW_ROLLOUT, TARGET_PROFILE } from '../../annotations.ts';
import { CLUSTER } from '../../openshift/core.ts';
import { NodeConfigs, PROFILES, type Profile, profileNamed, stepsBetween } from '../../openshift/latency.ts';
import { nameOf } from '../../openshift/meta.ts';
import { type Consequence, describeEdit, estimated, probablyNoEffect, refused } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { changedSpecFields, type Manifest, parseAs, specOf } from '../manifest.ts';
import { profileConsequences } from './latency-profile.ts';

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
  if (!edit.isBeforeKnown) {
    const message =
      'Poolwarden could not read the present nodes.config/cluster, so the cost of changing it is unknown. If you use a dump, add the output of: oc get nodes.config.openshift.io -o yaml';
    return [unknown(message)];
  }

  const was = profileOf(before);
  const is = profileOf(after);
  if (!is)
    return prohibited(
      `Its spec.workerLatencyProfile is not a known profile. Use one of ${PROFILES.map(({ name }) => name).join(', ')}.`,
    );
  if (was && stepsBetween(was, is) > 1) {
    const cure = `Change to ${PROFILES[1].name} first. Or leave the spec as it is and set the annotation ${TARGET_PROFILE}=${is.name}, so that Poolwarden makes both steps. In both cases the workers reboot twice.`;
    return prohibited(`The latency profile may not change from ${was.name} to ${is.name} in one step. ${cure}`);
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
