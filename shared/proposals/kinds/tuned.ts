import * as z from 'zod';
import { nameOf } from '../../openshift/meta.ts';
import { mcoMatches } from '../../openshift/selectors.ts';
import { type Consequence, describeEdit, estimated, liveChange, unknownBecause } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';
import {
  bootSections,
  configLabelsOf,
  effectOnArguments,
  mayUncover,
  type Tuned,
  tunedSpec,
} from '../generators/tuned.ts';
import { changedSpecFields, type Manifest, parseAs } from '../manifest.ts';

const tunedOf = (object: Manifest): Tuned => parseAs(z.object({ spec: tunedSpec }), object).spec;

/** A Tuned reboots nodes only through the kernel arguments in the MachineConfig `50-nto-<pool>`. */
export function judgeTuned(edit: Edit, draft: Draft): Consequence[] {
  if (edit.before && edit.after && changedSpecFields(edit.before, edit.after).length === 0) return [];
  if (!edit.before && !edit.after)
    return [unknownBecause(edit, everyPool(draft), 'Poolwarden has not seen what it holds')];
  const [before, after] = [edit.before, edit.after].map((object) => object && tunedOf(object));
  const all = [...draft.believed, ...draft.remaining].filter(({ kind }) => kind === edit.kind);
  const others = all.filter((object) => nameOf(object) !== edit.name).map(tunedOf);
  const uncovered = others.filter((other) => mayUncover(before, after, other));
  const labels = [before, after, ...usersOf([before, after], others), ...uncovered].flatMap(configLabelsOf);
  const pools = [...draft.pools.values()];
  const labelled = pools
    .filter(({ spec }) => labels.some((each) => mcoMatches(spec.machineConfigSelector, each)))
    .map(nameOf);
  const effect = effectOnArguments(before, after);
  const live = [liveChange(edit, [], 'the settings of TuneD')];
  if (effect === 'none') return live;
  if (labelled.length > 0) {
    const message = `${describeEdit(edit)} changes a cmdline under machineConfigLabels. That very likely changes kernel arguments, which reboots the nodes.`;
    return effect === 'likely'
      ? [estimated(edit, labelled, { cost: 'reboot', cause: 'kernelArguments' }, message)]
      : [
          unknownBecause(
            edit,
            labelled,
            'it changes an include, a variable, a bootloader section or a recommendation. Only TuneD on a node can tell whether kernel arguments change',
          ),
        ];
  }
  // Every cluster has the Tuned `default`. Without it, the Tuned that makes a pool's MachineConfig was not seen either.
  const areAllSeen = draft.believed.some((object) => object.kind === edit.kind && nameOf(object) === 'default');
  const tuned = pools
    .filter(({ spec }) => spec.configuration.source.some(({ name }) => name.startsWith('50-nto-')))
    .map(nameOf);
  if (areAllSeen || tuned.length === 0) return live;
  return [
    unknownBecause(
      edit,
      tuned,
      "the pool has kernel arguments from a Tuned, and Poolwarden could not read the cluster's Tuned objects",
    ),
  ];
}

/** The Tuned objects that name one of these profiles, also through others. */
function usersOf(sides: (Tuned | undefined)[], others: Tuned[]): Tuned[] {
  const reached = new Set(sides.filter((tuned) => tuned !== undefined));
  const words = (tuned: Tuned): string[] =>
    JSON.stringify(tuned)
      .replace(/\\[nrt]/g, ' ')
      .split(/[^\w.-]+-?/);
  const optionsOf = ({ profile }: Tuned): [string, string][] =>
    profile.flatMap(({ data }) => bootSections(data)).flatMap(({ options }) => options);
  // An include that a node works out may name any profile.
  if ([...reached].flatMap(optionsOf).some(([key]) => key.startsWith('cmdline')))
    for (const other of others)
      if (optionsOf(other).some(([key, value]) => key === 'include' && value.includes('${'))) reached.add(other);
  // A loop over a Set also visits what is added on the way.
  for (const { profile } of reached)
    for (const other of others) if (profile.some(({ name }) => words(other).includes(name))) reached.add(other);
  return [...reached];
}
