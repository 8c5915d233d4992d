import { mcoAnnotation } from '../../openshift/core.ts';
import { type MachineConfig, openShiftReleaseOf } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { listed } from '../../text.ts';
import { inMergeOrder } from '../merge-order.ts';
import type { Part } from './setters.ts';
import type { SourceConfigs } from './sources.ts';

/** A pool's sources, sorted by what has become of them since the nodes' config was rendered. */
export interface Suspects {
  /** Those of the target that could be read, in merge order, and the new ones among them. */
  present: MachineConfig[];
  added: MachineConfig[];
  /** Those that the pool no longer selects, but that still exist. */
  left: MachineConfig[];
  /** The names of those that no longer exist, and of the target's that could not be read. */
  gone: string[];
  unread: string[];
  unreadAndAdded: string[];
  isUpgrade: boolean;
}

/** The names of MachineConfigs. `note` is set where they are not certain. */
export interface Blame {
  names: string[];
  note?: string;
}

export function suspectsAmong(
  { namesBefore, namesAfter, found }: SourceConfigs,
  from: MachineConfig,
  to: MachineConfig,
): Suspects {
  const readable = (names: string[]): MachineConfig[] =>
    inMergeOrder(
      names.flatMap((name) => found.get(name) ?? []),
      to,
    );
  const dropped = namesBefore.filter((name) => !namesAfter.includes(name));
  const added = namesAfter.filter((name) => !namesBefore.includes(name));
  return {
    present: readable(namesAfter),
    added: readable(added),
    left: readable(dropped),
    gone: dropped.filter((name) => !found.has(name)),
    unread: namesAfter.filter((name) => !found.has(name)),
    unreadAndAdded: added.filter((name) => !found.has(name)),
    isUpgrade: openShiftReleaseOf(from) !== openShiftReleaseOf(to),
  };
}

/** A cluster keeps no history of its MachineConfigs, so the further down this goes, the less is certain. */
export function blame(part: Part, suspects: Suspects): Blame {
  const { present, added, left, unread } = suspects;
  const newcomer = added.findLast(part.givesNewValue);
  if (newcomer) return { names: [nameOf(newcomer)] };
  const leaver = left.findLast(part.givesOldValue);
  if (leaver) return { names: [nameOf(leaver)], note: `The pool no longer selects MachineConfig ${nameOf(leaver)}.` };
  const winner = present.findLast(part.givesNewValue);
  if (winner) return blameOldSource(winner, part, suspects);
  const setter = present.findLast(part.isSetBy);
  if (!setter || unread.length > 0) return blameUnseen(suspects);
  return {
    names: [nameOf(setter)],
    note: `MachineConfig ${nameOf(setter)} sets it today, but has been edited since the pool rendered it.`,
  };
}

/** The new value is that of a config which the pool had before. It was edited, or nothing overrides it any more. */
function blameOldSource(
  winner: MachineConfig,
  { hadValue }: Part,
  { gone, unreadAndAdded, isUpgrade }: Suspects,
): Blame {
  const name = nameOf(winner);
  if (hadValue && gone.length > 0) {
    return {
      names: [...gone, name],
      note: `Either MachineConfig ${listed(gone, 5)}, which is gone, overrode ${name}, or ${name} was edited.`,
    };
  }
  if (unreadAndAdded.length > 0) {
    return {
      names: [name],
      note: `It may also come from the new MachineConfig ${listed(unreadAndAdded, 3)}, which could not be read.`,
    };
  }
  const isOwnedByPerson = winner.metadata.ownerReferences.some(({ kind }) => kind !== 'ControllerConfig');
  const isTemplate = mcoAnnotation(winner, 'generated-by-controller-version') !== '' && !isOwnedByPerson;
  if (!hadValue || !isTemplate || isUpgrade) return { names: [name] };
  return {
    names: [name],
    note: `The operator generates ${name}. Either a setting of the cluster changed it, or an override was edited out of another MachineConfig.`,
  };
}

/** For a change that no MachineConfig of today shows. */
export function blameUnseen({ gone, unread }: Suspects): Blame {
  if (gone.length > 0) {
    return {
      names: gone,
      note: `The likely cause is that MachineConfig ${listed(gone, 5)} is gone. What it held can no longer be read.`,
    };
  }
  if (unread.length > 0)
    return { names: [], note: `It may come from MachineConfig ${listed(unread, 3)}, which could not be read.` };
  return { names: [], note: 'No source shows it today, so one of them was edited or renamed.' };
}
