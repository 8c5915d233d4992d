import { distinct } from '../../data.ts';
import { generatorOf, type MachineConfig } from '../../openshift/machine-configs.ts';
import { type KubeObject, nameOf } from '../../openshift/meta.ts';
import { ROLE } from '../../openshift/pools.ts';
import { inRelease, openShiftReleaseOf } from '../../openshift/release-table.ts';
import { named, quoted } from '../../text.ts';
import { type ExplainedForecast, PROPOSED } from '../forecast.ts';
import type { Pending } from '../pending.ts';
import { changedParts, type Part, type Values, valuesOf } from './parts.ts';

/** One difference that nodes have yet to take. Public, as an entry of `changes`. */
export interface Change extends Attribution, Partial<Values> {
  cause: string;
  /** Empty where they are not known. */
  actions: string[];
}

/** The changes of a rollout, with those that decide its cost first. */
export function changesOf(
  pending: Pending,
  { effects, because, forecast }: ExplainedForecast,
  configs: SourceConfigs,
): Change[] {
  const { from, to, journeys } = pending;
  const refused = forecast.unreconcilable ? because.map((cause) => ({ cause, actions: forecast.actions })) : [];
  const actionsByCause = new Map([...effects, ...refused].map(({ cause, actions }) => [cause, actions ?? []]));
  const starts = journeys.flatMap(({ start, stop }) => (stop ? [start, stop] : [start]));
  const changes = [...actionsByCause].map(([cause, actions]): Change => {
    if (cause === 'image') return { cause, actions, sources: [], note: 'The nodes move to another layered image.' };
    // A node may start from another config than the pool does: it came from another pool, or it runs a config that is
    // no longer the target.
    const start = [from, ...starts].find((config) => changedParts(cause, config, to).length > 0) ?? starts[0] ?? from;
    const known = start.metadata.name === from.metadata.name ? configs : { ...configs, namesBefore: [] };
    return { cause, actions, ...attribute(cause, start, to, known), ...valuesOf(cause, start, to) };
  });
  return changes.toSorted((a, b) => Number(because.includes(b.cause)) - Number(because.includes(a.cause)));
}

/** The object to edit in order to take a change back. `machineConfig` is the one through which it reaches the pool. */
interface Source {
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

interface Attribution {
  sources: Source[];
  /** Set where the sources are not certain. It says what is known. */
  note?: string;
}

/** Finds the MachineConfigs that caused one difference between two rendered configs. */
function attribute(cause: string, from: MachineConfig, to: MachineConfig, configs: SourceConfigs): Attribution {
  if (configs.namesAfter.length === 0)
    return {
      sources: [],
      note: 'The source of this change is unknown, because the pool does not list the MachineConfigs that it was rendered from.',
    };
  const suspects = suspectsAmong(cause, configs, from, to);
  const parts = changedParts(cause, from, to);
  const findings = parts.length > 0 ? parts.map((part) => blame(part, suspects)) : [blameUnseen(suspects)];
  const note = distinct(findings.flatMap((finding) => finding.note ?? [])).join(' ');
  const names = distinct(findings.flatMap((finding) => finding.names));
  return { sources: names.map((name) => ownerOf(name, configs)), ...(note && { note }) };
}

const OWNERS = ['KubeletConfig', 'ContainerRuntimeConfig', 'PerformanceProfile'];

function ownerOf(machineConfig: string, { found, kubeletConfigs }: SourceConfigs): Source {
  const ownerAbove = (object: KubeObject | undefined): { kind: string; name: string } | undefined =>
    object?.metadata.ownerReferences.find(({ kind, uid }) => OWNERS.includes(kind) || uid === PROPOSED);
  const owner = ownerAbove(found.get(machineConfig));
  const kubeletConfig = kubeletConfigs.find(
    (config) => owner?.kind === 'KubeletConfig' && nameOf(config) === owner.name,
  );
  const { kind, name } = ownerAbove(kubeletConfig) ?? owner ?? { kind: 'MachineConfig', name: machineConfig };
  return { kind, name, machineConfig };
}

/** A pool's source MachineConfigs, grouped by what has happened to them since the nodes' config was rendered. */
interface Suspects {
  /** `present` has the target's sources that could be read, in merge order. `added` has the new ones among them. */
  present: MachineConfig[];
  added: MachineConfig[];
  /** Those that the pool no longer selects, but that still exist. */
  left: MachineConfig[];
  /** `gone` names the sources that no longer exist. `unread` names the target's sources that could not be read. */
  gone: string[];
  unread: string[];
  unreadAndAdded: string[];
  /** False if nothing lists the sources of the old config. A deleted one then leaves no trace. */
  areOldSourcesKnown: boolean;
  /** The new release, if the two configs name different ones. */
  newRelease: string | undefined;
  /** Whether the change is one of `osImageURL`. */
  isOsImage: boolean;
}

/** The names of MachineConfigs. `note` is set where they are not certain. */
interface Blame {
  names: string[];
  note?: string;
}

function suspectsAmong(
  cause: string,
  { namesBefore, namesAfter, found }: SourceConfigs,
  from: MachineConfig,
  to: MachineConfig,
): Suspects {
  const readable = (names: string[]): MachineConfig[] =>
    inMergeOrder(
      names.flatMap((name) => found.get(name) ?? []),
      to,
    );
  const [before, after] = [new Set(namesBefore), new Set(namesAfter)];
  const dropped = namesBefore.filter((name) => !after.has(name));
  const added = namesAfter.filter((name) => !before.has(name));
  const [was, is] = [from, to].map(openShiftReleaseOf);
  return {
    present: readable(namesAfter),
    added: readable(added),
    left: readable(dropped),
    gone: dropped.filter((name) => !found.has(name)),
    unread: namesAfter.filter((name) => !found.has(name)),
    unreadAndAdded: added.filter((name) => !found.has(name)),
    areOldSourcesKnown: namesBefore.length > 0,
    newRelease: was && is && was !== is ? quoted(is, 40) : undefined,
    isOsImage: cause === 'osImageURL',
  };
}

/**
 * Finds the MachineConfig that caused one part of a change. A cluster keeps no history of its MachineConfigs, so each
 * step below is less certain than the one before.
 */
function blame(part: Part, suspects: Suspects): Blame {
  const { present, added, left, unread } = suspects;
  const newcomer = part.lastWithNewValue(added);
  if (newcomer) return { names: [nameOf(newcomer)] };
  const leaver = part.lastWithOldValue(left);
  if (leaver) return { names: [nameOf(leaver)], note: `The pool no longer selects MachineConfig ${nameOf(leaver)}.` };
  const winner = part.lastWithNewValue(present);
  if (winner) return blameOldSource(winner, part, suspects);
  // The operator ignores the image that a generated config names.
  const setter = part.settersAmong(present).findLast((config) => !(suspects.isOsImage && generatorOf(config)));
  if (!setter || unread.length > 0) return blameUnseen(suspects);
  return {
    names: [nameOf(setter)],
    note: `MachineConfig ${nameOf(setter)} sets this value now, but was edited after the pool's target config was rendered.`,
  };
}

/**
 * The new value comes from a MachineConfig that the pool already had. Either that MachineConfig was edited, or another
 * one has stopped overriding it.
 */
function blameOldSource(
  winner: MachineConfig,
  { hadValue }: Part,
  { gone, unreadAndAdded, newRelease }: Suspects,
): Blame {
  const name = nameOf(winner);
  const isOwnedByPerson = winner.metadata.ownerReferences.some(({ kind }) => kind !== 'ControllerConfig');
  const isTemplate = generatorOf(winner) !== '' && !isOwnedByPerson;
  if (hadValue && gone.length > 0) {
    const edit = isTemplate && newRelease ? `changed with release ${newRelease}` : 'was edited';
    return {
      names: [...gone, name],
      note: describeTwoCauses(gone, name, edit),
    };
  }
  if (unreadAndAdded.length > 0) {
    return {
      names: [name],
      note: `The change may also come from the new ${named('MachineConfig', unreadAndAdded, 3)}, which Poolwarden could not read.`,
    };
  }
  if (!hadValue || !isTemplate || newRelease) return { names: [name] };
  return {
    names: [name],
    note: describeGenerated(name),
  };
}

/** Explains a change that none of the pool's present MachineConfigs contains. */
function blameUnseen(suspects: Suspects): Blame {
  const { gone, unread, newRelease, isOsImage } = suspects;
  const ofRelease = `The pool moves to release ${newRelease}, which`;
  if (isOsImage && newRelease) return { names: [], note: `${ofRelease} has its own OS image.` };
  const orRelease = newRelease ? ` ${ofRelease} may also be the cause.` : '';
  if (gone.length > 0) {
    return {
      names: gone,
      note: describeDeletion(gone) + orRelease,
    };
  }
  if (unread.length > 0) {
    return {
      names: [],
      note: `The change may come from ${named('MachineConfig', unread, 3)}, which Poolwarden could not read.${orRelease}`,
    };
  }
  return {
    names: [],
    note: `None of the pool's present MachineConfigs explains this change. ${whatRemains(suspects)}`,
  };
}

function whatRemains({ newRelease, isOsImage, areOldSourcesKnown }: Suspects): string {
  if (newRelease) return `It may come from the new release, ${newRelease}.`;
  if (isOsImage) return 'Without an override, a pool gets the default image of its release and its OS stream.';
  return areOldSourcesKnown
    ? 'All the sources of the old config still exist, so one of them has changed.'
    : 'Poolwarden cannot tell the cause, because nothing lists the sources of the old config.';
}

/**
 * Sorts a pool's MachineConfigs in the order in which the operator merges them, for the release of `rendered`. A later
 * MachineConfig overrides an earlier one.
 */
export function inMergeOrder<T extends KubeObject>(sources: T[], rendered: KubeObject): T[] {
  const putsWorkerFirst = inRelease(rendered, 'mergesWorkerFirst') !== false;
  const place = (source: T): string =>
    `${putsWorkerFirst && source.metadata.labels[ROLE] === 'worker' ? 0 : 1}${nameOf(source)}`;
  return sources.toSorted((a, b) => (place(a) < place(b) ? -1 : 1));
}

function describeTwoCauses(gone: string[], name: string, edit: string): string {
  return (
    `There are two possible causes. Either the deleted ${named('MachineConfig', gone, 5)} used to override ` +
    `MachineConfig ${name}, or MachineConfig ${name} ${edit}.`
  );
}

function describeGenerated(name: string): string {
  return (
    `The Machine Config Operator generates MachineConfig ${name}. ` +
    'Either a cluster setting has changed it, or someone has removed an override from another MachineConfig.'
  );
}

function describeDeletion(gone: string[]): string {
  return (
    `The likely cause is the deletion of ${named('MachineConfig', gone, 5)}. ` +
    'Poolwarden cannot confirm this, because the deleted contents can no longer be read.'
  );
}
