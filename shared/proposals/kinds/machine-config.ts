import { generatorOf } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { ROLE } from '../../openshift/pools.ts';
import { mcoMatches } from '../../openshift/selectors.ts';
import { sourceConfig } from '../../rollouts/render/source-config.ts';
import { listed } from '../../text.ts';
import { type Consequence, describeEdit, estimated, noted, unknownBecause, warned } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { parseAs, specOf } from '../manifest.ts';

/** Puts the config into the draft. Its cost is found when each pool is rendered. */
export function judgeMachineConfig(edit: Edit, draft: Draft): Consequence[] {
  const { name, before, after } = edit;
  if (after) draft.configs.set(name, { ...parseAs(sourceConfig, after), origin: after.origin });
  else draft.configs.delete(name);

  const selecting = (labels: Record<string, string>): string[] =>
    [...draft.pools.values()].filter(({ spec }) => mcoMatches(spec.machineConfigSelector, labels)).map(nameOf);
  const pools = selecting((after ?? before)?.metadata.labels ?? {});
  const consequences: Consequence[] = [];
  if (after && pools.length === 0) {
    const role = after.metadata.labels[ROLE];
    const why = role
      ? `Check its label ${ROLE}, which is ${role}.`
      : `It has no label ${ROLE}, which pools usually select by.`;
    consequences.push(
      warned(edit, [], 'NoPoolSelects', `${describeEdit(edit)} reaches no node, because no pool selects it. ${why}`),
    );
  }
  const ignored = Object.keys(specOf(after)).filter(
    (key) => key !== 'config' && !Object.hasOwn(draft.configs.get(name)?.spec ?? {}, key),
  );
  if (ignored.length > 0)
    consequences.push(estimated(edit, pools, { cost: 'unknown' }, describeUnknownFields(edit, ignored)));
  if (after?.hasUnknownSecret) consequences.push(unknownBecause(edit, pools, WRITES_SECRET));
  if (before && generatorOf(before)) consequences.push(noted(edit, pools, 'GeneratedConfig', describeGenerated(name)));
  if (!after && !edit.isBeforeKnown)
    consequences.push(estimated(edit, everyPool(draft), { cost: 'unknown' }, describeUnseen(name)));
  return consequences;
}

function describeUnknownFields(edit: Edit, ignored: string[]): string {
  return (
    `${describeEdit(edit)} has fields in its spec that Poolwarden does not know: ${listed(ignored, 5)}. The cost ` +
    'is therefore unknown. Check their spelling, because the cluster drops any field that it does not know.'
  );
}

const WRITES_SECRET =
  "it writes a password or one of the operator's own files, such as the pull secret, " +
  'and a snapshot cannot show whether that is a change';

function describeGenerated(name: string): string {
  return (
    `The Machine Config Operator generates MachineConfig ${name}, and may undo your change. The nodes would then ` +
    'update a second time. Change the object that it is generated from, or use a MachineConfig of your own.'
  );
}

function describeUnseen(name: string): string {
  return (
    `Poolwarden could not read MachineConfig ${name}, so the cost of deleting it is unknown. If you use a dump, ` +
    'add the output of: oc get machineconfigs -o yaml'
  );
}
