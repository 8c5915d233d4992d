import * as z from 'zod';
import { CLUSTER } from '../../openshift/core.ts';
import {
  type DisruptionAction,
  type DisruptionPolicies,
  disruptionPolicies,
  storageOverrides,
} from '../../openshift/disruption.ts';
import { section } from '../../openshift/meta.ts';
import { inRelease } from '../../openshift/release-table.ts';
import type { Reason } from '../../reasons.ts';
import { listed } from '../../text.ts';
import { type Consequence, describeEdit, noted, refused } from '../consequences.ts';
import type { Draft } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { isSameValue, type Manifest, parseAs } from '../manifest.ts';

const configuration = z.object({
  spec: section({
    nodeDisruptionPolicy: section(disruptionPolicies.shape),
    irreconcilableValidationOverrides: storageOverrides,
  }),
});

function ownPolicies(object: Manifest | undefined): DisruptionPolicies {
  return (object ? parseAs(configuration, object) : configuration.parse({})).spec.nodeDisruptionPolicy;
}

/** Before 4.23 the cluster drops the field without a feature gate. Only a field that it already has shows that gate. */
function passedOverAfter({ after }: Edit, { policies, presentConfigs }: Draft): string[] {
  const isStored =
    !!policies?.passedOver?.length ||
    [...presentConfigs.values()].some((config) => inRelease(config, 'hasStorageOverrides'));
  return after && isStored ? parseAs(configuration, after).spec.irreconcilableValidationOverrides : [];
}

const ACTIONS = ['None', 'Reload', 'Restart', 'DaemonReload', 'Drain', 'Reboot'];

/** Names the invalid policy entries. The API server would refuse them, so they cannot prevent a reboot. */
function faultsIn({ files, units, sshkey }: DisruptionPolicies): string[] {
  const isValid = ({ type, reload, restart }: DisruptionAction): boolean =>
    ACTIONS.includes(type) &&
    (type !== 'Reload' || !!reload.serviceName) &&
    (type !== 'Restart' || !!restart.serviceName);
  const entries = [...files.map(({ path, actions }) => ({ name: path, actions })), ...units];
  return [
    ...entries
      .filter(({ actions }) => actions.length === 0 || !actions.every(isValid))
      .map(({ name }) => name || '(no name)'),
    ...(sshkey.actions.every(isValid) ? [] : ['sshkey']),
  ];
}

/** A change of policies touches no node by itself. It decides what the rest of the proposal costs. */
export function judgeMachineConfiguration(edit: Edit, draft: Draft): Consequence[] {
  const say = (reason: Reason, what: string): Consequence[] => [
    noted(edit, [], reason, `${describeEdit(edit)} ${what}`),
  ];
  if (edit.name !== CLUSTER)
    return say(
      'NoEffect',
      `has no effect. The Machine Config Operator reads only the MachineConfiguration named ${CLUSTER}.`,
    );
  draft.policies &&= { ...draft.policies, passedOver: passedOverAfter(edit, draft) };
  const old = ownPolicies(edit.before);
  const own = ownPolicies(edit.after);
  if (isSameValue(old, own)) return [];
  const faults = faultsIn(own);
  if (faults.length > 0) {
    const what = `is left out of the forecast, because its node disruption policy for ${listed(faults, 3)} is not valid.`;
    return [refused(edit, [], 'InvalidPolicy', `${describeEdit(edit)} ${what} ${CURE_FOR_ACTIONS}`)];
  }
  const { policies: cluster } = draft;
  if (!cluster)
    return say(
      'PoliciesUnavailable',
      "is left out of the forecast, because Poolwarden could not read the cluster's present node disruption policies.",
    );

  const hasPath = (list: DisruptionPolicies, path: string): boolean => list.files.some((file) => file.path === path);
  const hasUnit = (list: DisruptionPolicies, name: string): boolean => list.units.some((unit) => unit.name === name);
  const keepsSshPolicy = own.sshkey.actions.length > 0;
  draft.policies = {
    ...cluster,
    files: [...cluster.files.filter(({ path }) => !hasPath(old, path) && !hasPath(own, path)), ...own.files],
    units: [...cluster.units.filter(({ name }) => !hasUnit(old, name) && !hasUnit(own, name)), ...own.units],
    sshkey: keepsSshPolicy ? own.sshkey : old.sshkey.actions.length > 0 ? { actions: [] } : cluster.sshkey,
  };
  draft.removedPolicies = {
    files: old.files.filter(({ path }) => !hasPath(own, path)),
    units: old.units.filter(({ name }) => !hasUnit(own, name)),
    sshkey: keepsSshPolicy ? { actions: [] } : old.sshkey,
  };
  return say('PoliciesChanged', CHANGES_POLICIES);
}

const CURE_FOR_ACTIONS =
  `Give each entry one of the actions ${ACTIONS.join(', ')}. Restart also needs restart.serviceName, ` +
  'and Reload needs reload.serviceName.';

const CHANGES_POLICIES =
  'changes the node disruption policies, and this forecast uses the new ones. Apply the MachineConfiguration ' +
  'before the rest of the proposal, and wait until its status shows the new policies.';
