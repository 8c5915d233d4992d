import * as z from 'zod';
import { distinct } from '../../../data.ts';
import { isTree } from '../../../json-tree.ts';
import { nameOf, section, stringMap } from '../../../openshift/meta.ts';
import { ROLE } from '../../../openshift/pools.ts';
import { mcoMatches, withLabels } from '../../../openshift/selectors.ts';
import { REGISTRIES_CONF, SIGNATURE_POLICY } from '../../policies.ts';
import { hasSameEffect } from '../apply.ts';
import { type Consequence, describeEdit, estimated } from '../consequences.ts';
import { type Draft, everyPool, poolsReachedFrom } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { type Manifest, parseAs, specOf } from '../manifest.ts';
import { poolsSelectedBy } from './pool-selector.ts';

const DRAINS =
  'The nodes may also be drained, because only the addition of a mirror for digests avoids the drain. Poolwarden cannot rule out a reboot.';

/** Gives the likely cost for a kind from which an operator generates MachineConfigs that Poolwarden cannot render. */
export function judgeEstimated(edit: Edit, draft: Draft): Consequence[] {
  if (edit.before && edit.after && hasSameEffect(edit.before, edit.after)) return [];
  const subject = edit.isBeforeKnown ? describeEdit(edit) : `${describeEdit(edit)}, unless the cluster already has it,`;
  if (edit.kind === 'ContainerRuntimeConfig') return judgeRuntimeConfig(edit, draft, subject);
  if (edit.kind === 'PerformanceProfile') return judgeProfile(edit, draft, subject);
  const isSignaturePolicy = edit.kind.endsWith('ImagePolicy');
  const cause = isSignaturePolicy ? SIGNATURE_POLICY : REGISTRIES_CONF;
  const message = `${subject} probably changes ${cause}. By default, a change of that file reloads CRI-O. ${isSignaturePolicy ? 'Poolwarden cannot rule out a drain or a reboot.' : DRAINS}`;
  return [estimated(edit, everyPool(draft), { cost: 'by-policy', cause }, message)];
}

function judgeRuntimeConfig(edit: Edit, draft: Draft, subject: string): Consequence[] {
  const roles = [edit.before, edit.after].flatMap((config) => poolsSelectedBy(config, draft)).map(nameOf);
  const [was, is] = [edit.before, edit.after].map((config) => specOf(config).containerRuntimeConfig);
  const sizeOf = (settings: unknown): unknown => (isTree(settings) ? settings.overlaySize : undefined);
  const cause = sizeOf(was) === sizeOf(is) ? '/etc/crio/crio.conf.d/01-ctrcfg' : '/etc/containers/storage.conf';
  const message = `${subject} probably changes the configuration of CRI-O. By default, such a change reboots the nodes.`;
  return onPoolsOrUnknown(
    edit,
    draft,
    estimated(edit, poolsReachedFrom(roles, draft), { cost: 'by-policy', cause }, message),
  );
}

const profile = z.object({
  spec: section({ machineConfigLabel: stringMap, machineConfigPoolSelector: stringMap, nodeSelector: stringMap }),
});

function judgeProfile(edit: Edit, draft: Draft, subject: string): Consequence[] {
  const reachedBy = (object: Manifest): string[] => {
    const { machineConfigLabel, machineConfigPoolSelector, nodeSelector } = parseAs(profile, object).spec;
    const roles = Object.keys(nodeSelector).map((label) => label.split('/').at(-1) ?? '');
    const selected = [...draft.pools.values()].filter(({ metadata }) =>
      mcoMatches(withLabels(machineConfigPoolSelector), metadata.labels),
    );
    return poolsReachedFrom([...roles, ...selected.map(nameOf), machineConfigLabel[ROLE] ?? ''], draft);
  };
  const pools = distinct([edit.before, edit.after].flatMap((object) => (object ? reachedBy(object) : [])));
  const message = `${subject} probably changes kernel arguments and kubelet settings. Such a change reboots the nodes, perhaps more than once.`;
  return onPoolsOrUnknown(edit, draft, estimated(edit, pools, { cost: 'reboot' }, message));
}

function onPoolsOrUnknown(edit: Edit, draft: Draft, consequence: Consequence): Consequence[] {
  if (consequence.pools.length > 0) return [consequence];
  const message = `${describeEdit(edit)} has an unknown cost, because Poolwarden cannot tell which pool the object is for. Check the object's selector.`;
  return [estimated(edit, everyPool(draft), { cost: 'unknown' }, message)];
}
