import * as z from 'zod';
import { SOAK } from '../../annotations.ts';
import { parseJson } from '../../data.ts';
import { hasOpenDrainRequest, mcoAnnotation, type Node } from '../../openshift/core.ts';
import { type KubeObject, nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import type { Rollout } from '../../rollouts/health.ts';
import { inOperatorOrder } from '../../rollouts/node-order.ts';
import { isSent } from '../../rollouts/node-state.ts';
import { SIGN_KINDS } from '../../rollouts/signs/sign.ts';
import { isStopped } from '../stop.ts';

// The annotation `soak` is what the rule `canary` last saw of a pool's rollout. The gates and every view go by it, so
// they need to read no pod. Clusters store it, so the format must stay readable.

const time = z.iso.datetime();

const shownSign = z.object({
  kind: z.enum(SIGN_KINDS),
  node: z.string(),
  subject: z.string(),
  /** Whether it has lasted long enough to stop a rollout. */
  lasts: z.boolean(),
  /** Set if nodes without the change have it too, so that it never stops a rollout. */
  isShared: z.boolean().optional(),
});
export type ShownSign = z.output<typeof shownSign>;

const soak = z.object({
  /** The rendered config, followed by `@` and the image if the pool is layered. */
  target: z.string(),
  /** When Poolwarden first saw this target. */
  since: time,
  /** After `rolling`, a pool is `finished` while it is still watched for another pool, and then `over`. */
  stage: z.enum(['waiting', 'updating', 'soaking', 'rolling', 'finished', 'over']),
  /** Set if every node has run this target before, so that it waits for nothing. */
  isProven: z.boolean().optional(),
  /** The canary. */
  node: z.string().nullable(),
  /** Since when the canary has been healthy. Once the pool has finished, it is about all of its nodes. */
  healthySince: time.nullable(),
  /** When the canary's soak ended. */
  soakedAt: time.optional(),
  /** When the nodes' health was last read. It moves about every five minutes, and whenever that ends a soak. */
  seenAt: time.nullable(),
  /** Why it could not be read at the last try, and when those words were noted. */
  unreadable: z.string().optional(),
  unreadableAt: time.optional(),
  /** How many pods the canary runs, and how many of those belong to no DaemonSet. */
  pods: z.object({ all: z.number(), workloads: z.number() }).optional(),
  /** When the baseline was taken, and whether some nodes had finished by then. */
  baseline: z.object({ at: time, isLate: z.boolean() }).optional(),
  /** The signs that show, and that nobody has accepted. */
  signs: z.array(shownSign),
  /** Set while the pool is stopped: the ids of the signs that resuming it accepts. */
  toAccept: z.array(z.string()).optional(),
  accepted: z.object({ ids: z.array(z.string()), at: time }).optional(),
});
export type Soak = z.output<typeof soak>;

/** Undefined if the pool has none, or it is damaged. */
export function storedSoakOf({ metadata }: KubeObject): Soak | undefined {
  return soak.safeParse(parseJson(metadata.annotations[SOAK])).data;
}

/** The text of the annotation. The schema gives the fields one order, so that the same soak needs no new write. */
export function soakText(value: Soak): string {
  return JSON.stringify(soak.parse(value));
}

export function configOfSoak({ target }: Pick<Soak, 'target'>): string {
  return target.replace(/@.*/, '');
}

/** A pool's target, as the guard knows it. */
export interface Target {
  config: string;
  image: string;
  id: string;
}

export function targetOf({ pool, change, image }: Rollout): Target {
  const config = change ? nameOf(change.pending.to) : pool.spec.configuration.name;
  const pullspec = image?.osConfig.pullspec ?? '';
  return { config, image: pullspec, id: pullspec ? `${config}@${pullspec}` : config };
}

export function progressOf(node: Node, { config, image }: Target): 'waiting' | 'updating' | 'finished' {
  if (mcoAnnotation(node, 'desiredConfig') !== config || mcoAnnotation(node, 'desiredImage') !== image)
    return 'waiting';
  return isSent(node) || mcoAnnotation(node, 'state') !== 'Done' || hasOpenDrainRequest(node) ? 'updating' : 'finished';
}

/** The pool's status names a config once every node has run it. It says nothing of an image. */
export function isProvenByStatus({ pool, image, change }: Rollout, target: Target): boolean {
  const hasImage = !!image || !!change?.pending.nodes.some((node) => mcoAnnotation(node, 'currentImage'));
  return pool.status.configuration.name === target.config && !hasImage;
}

/** The stored soak if it is about the pool's present target. Otherwise, what the nodes show by themselves. */
export function soakOf(rollout: Rollout): Soak {
  const target = targetOf(rollout);
  const stored = storedSoakOf(rollout.pool);
  if (stored?.target === target.id) return stored;
  const nodes = rollout.change?.pending.nodes ?? [];
  const first = (progress: string): string | undefined =>
    inOperatorOrder(nodes.filter((node) => progressOf(node, target) === progress))[0];
  const blank = { target: target.id, since: NOT_SEEN, healthySince: null, seenAt: null, signs: [] };
  if (isProvenByStatus(rollout, target)) return { ...blank, stage: 'rolling', isProven: true, node: null };
  const [finished, updating] = [first('finished'), first('updating')];
  if (finished) return { ...blank, stage: 'soaking', node: finished };
  return { ...blank, stage: updating ? 'updating' : 'waiting', node: updating ?? first('waiting') ?? null };
}

/** In place of the time of a target that the rule has not seen yet. */
export const NOT_SEEN = '9999-01-01T00:00:00Z';

/** The ids of the signs that a person has accepted for this target, by resuming the pool while they showed. */
export function acceptedIn({ accepted, toAccept = [] }: Soak, pool: Pool): Set<string> {
  return new Set([...(accepted?.ids ?? []), ...(isStopped(pool) ? [] : toAccept)]);
}
