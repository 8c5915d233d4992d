import * as z from 'zod';
import { parseJson } from '../../data.ts';
import { COSTS } from '../forecast.ts';

// Clusters store this format. A change that an older release would misread needs a new version and a migration.

/** When the function saw something happen. Null if it has not happened, or if the function missed it. */
const seenTime = z.iso.datetime().nullable();

const leg = z.looseObject({ cost: z.enum(COSTS), because: z.array(z.string()) });
/** What a node goes through on its way from one config to the target. */
export type Leg = z.output<typeof leg>;

const nodeUpdate = z.looseObject({
  name: z.string(),
  startedAt: seenTime,
  finishedAt: seenTime,
  /** `unknown` means that the node was next seen on its way to another config, on another config, or not at all. */
  outcome: z.enum(['updating', 'finished', 'unknown']),
  /** The config that the node ran before. Absent if that is the rollout's own `from`. */
  from: z.string().optional(),
  /** Absent if it is the rollout's own leg from that config. */
  leg: leg.optional(),
});
export type NodeUpdate = z.output<typeof nodeUpdate>;

const pastRollout = z.looseObject({
  from: z.string(),
  to: z.string(),
  release: z.object({ from: z.string().nullable(), to: z.string().nullable() }),
  forecast: z.looseObject({}),
  sources: z.object({ added: z.array(z.string()), removed: z.array(z.string()) }),
  renderedAt: seenTime,
  startedAt: seenTime,
  finishedAt: seenTime,
  outcome: z.enum(['waiting', 'updating', 'finished', 'superseded']),
  /** The nodes that have started. */
  nodes: z.array(nodeUpdate),
  /** When the entry was made, and when it last changed. */
  firstSeenAt: z.iso.datetime(),
  lastSeenAt: z.iso.datetime(),
  /** Set if the pool kept its target, and only some nodes had another config or image, as after joining the pool. */
  isCatchUp: z.boolean().optional(),
  /** Set once the pool is deleted. A later pool of the same name learns nothing from such a rollout. */
  isPoolDeleted: z.boolean().optional(),
  /** The canary, and when its soak began and ended. */
  soak: z.object({ node: z.string(), startedAt: seenTime, endedAt: seenTime }).optional(),
  /** By the config from which a node starts. */
  legs: z.record(z.string(), leg),
});
export type PastRollout = z.output<typeof pastRollout>;

const act = z.looseObject({
  action: z.enum(['stopped', 'resumed', 'opened']),
  at: z.iso.datetime(),
  /** The user who ran the command. Null if the annotation was changed in another way, or the API server did not say. */
  by: z.string().nullable(),
  reason: z.string().nullable(),
  /** For an opening: its end. */
  until: z.string().optional(),
});
/** Something that a person did to the pool. */
export type Act = z.output<typeof act>;

const poolHistory = z.looseObject({
  version: z.literal(1),
  pool: z.string(),
  uid: z.string(),
  /** When the pool was first seen to be gone. */
  deletedAt: z.iso.datetime().optional(),
  /** The MachineConfigs that the newest rollout's target is made of. */
  sources: z.array(z.string()),
  /** The nodes that have not started the newest rollout, by the config that they run. */
  waiting: z.record(z.string(), z.array(z.string())),
  /** The newest comes first. */
  rollouts: z.array(pastRollout),
  /** The newest comes first. */
  acts: z.array(act).optional(),
  /** The parts of an earlier copy that could not be read, as they were. Only a person removes them. */
  unreadable: z.array(z.unknown()).optional(),
});
export type PoolHistory = z.output<typeof poolHistory>;

/** An empty `pool` or `uid` means that it could not be read. */
export const NO_HISTORY: PoolHistory = { version: 1, pool: '', uid: '', sources: [], waiting: {}, rollouts: [] };

const outline = z.looseObject({ rollouts: z.array(z.unknown()) });

/** Reads all that it can. Each rollout or field that does not fit the format moves to `unreadable`, so none is lost. */
export function parseHistory(text: string): PoolHistory {
  const json = parseJson(text);
  const whole = poolHistory.safeParse(json);
  if (whole.success) return whole.data;
  const stored = outline.safeParse(json).data;
  if (!stored) return { ...NO_HISTORY, unreadable: [text] };

  const { rollouts, ...others } = stored;
  const isReadable = (rollout: unknown): boolean => pastRollout.safeParse(rollout).success;
  const badNames = new Set(whole.error.issues.map(({ path: [name] }) => name));
  const fields = Object.entries(others);
  const salvaged = poolHistory.parse({
    ...NO_HISTORY,
    ...Object.fromEntries(fields.filter(([name]) => !badNames.has(name))),
    rollouts: rollouts.filter(isReadable),
  });
  const unreadable = [
    ...fields.filter(([name]) => badNames.has(name)).map(([name, value]) => ({ [name]: value })),
    ...rollouts.filter((rollout) => !isReadable(rollout)),
  ];
  return { ...salvaged, unreadable: [...(salvaged.unreadable ?? []), ...unreadable] };
}

export function isOpen({ outcome }: PastRollout): boolean {
  return outcome === 'waiting' || outcome === 'updating';
}

export function legOf({ legs, from }: PastRollout, node: NodeUpdate): Leg | undefined {
  return node.leg ?? new Map(Object.entries(legs)).get(node.from ?? from);
}

/** Undefined unless both ends were seen. */
export function durationMsOf({ startedAt, finishedAt }: NodeUpdate): number | undefined {
  return startedAt && finishedAt ? Math.max(Date.parse(finishedAt) - Date.parse(startedAt), 0) : undefined;
}

/** A rollout of a pool that was deleted. It will never end, but a node that had started may. */
export function abandoned(rollout: PastRollout): PastRollout {
  return {
    ...rollout,
    isPoolDeleted: true,
    outcome: isOpen(rollout) ? 'superseded' : rollout.outcome,
  };
}
