import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../../data.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import { type KubeObject, nameOf } from '../../openshift/meta.ts';
import { listed } from '../../text.ts';
import { inMergeOrder } from '../merge-order.ts';
import { changedParts } from './setters.ts';

/** The object to edit in order to take a change back. `machineConfig` is the one through which it reaches the pool. */
export interface Source {
  kind: string;
  name: string;
  machineConfig: string;
}

/** The MachineConfigs behind a pool's two rendered configs, as they are today. */
export interface SourceConfigs {
  /** The names of those that the nodes' config was rendered from. Empty where that is not known. */
  namesBefore: string[];
  namesAfter: string[];
  /** Those of both lists that could be read. */
  found: Map<string, MachineConfig>;
  kubeletConfigs: KubeObject[];
}

export interface Attribution {
  sources: Source[];
  /** Set where the sources are not certain. It says what is known. */
  note?: string;
}

/** Finds the MachineConfigs that caused one difference between two rendered configs. */
export function attribute(cause: string, from: MachineConfig, to: MachineConfig, configs: SourceConfigs): Attribution {
  const { namesBefore, namesAfter, found } = configs;
  if (namesAfter.length === 0) return { sources: [], note: 'The pool does not list its sources.' };
  const readable = (names: string[]): MachineConfig[] =>
    inMergeOrder(
      names.flatMap((name) => found.get(name) ?? []),
      to,
    );
  const dropped = namesBefore.filter((name) => !namesAfter.includes(name));
  const [present, left] = [readable(namesAfter), readable(dropped)];
  const gone = dropped.filter((name) => !found.has(name));
  const unread = namesAfter.filter((name) => !found.has(name));
  const [certain, notes] = [[] as string[], [] as string[]];
  let isUnexplained = false;

  for (const { givenBy } of changedParts(cause, from, to)) {
    const gives = (config: MachineConfig, rendered: MachineConfig): boolean =>
      givenBy(rendered) !== undefined && isDeepStrictEqual(givenBy(config), givenBy(rendered));
    const last = present.findLast((config) => givenBy(config) !== undefined);
    const winner = present.findLast((config) => gives(config, to));
    const leaver = left.findLast((config) => gives(config, from));
    const isNew = winner && !namesBefore.includes(nameOf(winner));
    if (winner && (isNew || (!leaver && gone.length === 0))) certain.push(nameOf(winner));
    else if (leaver) {
      certain.push(nameOf(leaver));
      notes.push(`The pool no longer selects MachineConfig ${nameOf(leaver)}.`);
    } else if (last && !winner && unread.length === 0) {
      certain.push(nameOf(last));
      notes.push(`MachineConfig ${nameOf(last)} sets it today, but has been edited since the pool rendered it.`);
    } else {
      isUnexplained = true;
      if (winner) notes.push(`The new value is that of MachineConfig ${nameOf(winner)}.`);
    }
  }
  const isOpen = isUnexplained || certain.length === 0;
  const note = distinct([...(isOpen ? [whatIsKnown(gone, unread)] : []), ...notes]).join(' ');
  const names = distinct([...certain, ...(isOpen ? gone : [])]);
  return { sources: names.map((name) => ownerOf(name, configs)), ...(note && { note }) };
}

function whatIsKnown(gone: string[], unread: string[]): string {
  if (gone.length > 0)
    return `The likely cause is that MachineConfig ${listed(gone, 5)} is gone. What it held can no longer be read.`;
  if (unread.length > 0) return `It may come from MachineConfig ${listed(unread, 3)}, which could not be read.`;
  return 'No source shows it today, so one of them was edited or renamed.';
}

const OWNERS = ['KubeletConfig', 'ContainerRuntimeConfig', 'PerformanceProfile'];

function ownerOf(machineConfig: string, { found, kubeletConfigs }: SourceConfigs): Source {
  const ownerAbove = (object: KubeObject | undefined): { kind: string; name: string } | undefined =>
    object?.metadata.ownerReferences.find(({ kind }) => OWNERS.includes(kind));
  const owner = ownerAbove(found.get(machineConfig));
  const kubeletConfig = kubeletConfigs.find(
    (config) => owner?.kind === 'KubeletConfig' && nameOf(config) === owner.name,
  );
  const { kind, name } = ownerAbove(kubeletConfig) ?? owner ?? { kind: 'MachineConfig', name: machineConfig };
  return { kind, name, machineConfig };
}
