import { AFTER, CANARY, IGNORE, SKIP_SOAK, STOPPED } from '../../annotations.ts';
import { DAY_MS } from '../../clock.ts';
import { isObjectName, type KubeObject, nameOf } from '../../openshift/meta.ts';
import { isControlPlane, type Pool } from '../../openshift/pools.ts';
import { millisecondsOf } from '../../openshift/quantities.ts';
import { isSwitchedOn, looksLike, switchFault } from '../../switches.ts';
import { quoted } from '../../text.ts';
import { describeMistypedName, settingMeantBy } from '../window/settings.ts';

/** The annotations by which a person stages a pool's rollouts. */
const CANARY_SETTINGS = [CANARY, AFTER, SKIP_SOAK];

/** A pool that must finish first, and then stay healthy for `soakMs`. */
export interface Leader {
  name: string;
  soakMs: number;
}

export interface Staging {
  /** Undefined if the pool has no canary, and only waits for other pools. */
  soakMs: number | undefined;
  leaders: Leader[];
  /** Whole sentences about the first setting that cannot work. No node is admitted then. */
  problem?: string;
}

const LONGEST_SOAK_MS = 365 * DAY_MS;
const MOST_LEADERS = 20;

/** Whether a node of this pool needs a permit to start. */
export function isStaged({ metadata }: KubeObject): boolean {
  return CANARY in metadata.annotations || AFTER in metadata.annotations;
}

/** `pools` are all pools of the cluster, or undefined if they were not read. */
export function stagingOf(pool: Pool, pools: Pool[] | undefined): Staging {
  const { [CANARY]: canary, [AFTER]: after } = pool.metadata.annotations;
  const soakMs = canary === undefined ? undefined : parseSoak(canary);
  const leaders = after === undefined ? [] : parseLeaders(after);
  const problem =
    describeMistypedSetting(pool) ??
    (canary !== undefined && soakMs === undefined ? unreadable(CANARY, canary, '30m, 2h or 0s') : undefined) ??
    (leaders
      ? pools && describeImpossibleOrder(pool, pools)
      : unreadable(AFTER, after ?? '', '"lab 24h" or "master; infra 2h"'));
  return { soakMs: canary === undefined ? undefined : (soakMs ?? 0), leaders: leaders ?? [], problem };
}

function parseSoak(text: string): number | undefined {
  const ms = millisecondsOf(text.trim().toLowerCase());
  return ms !== undefined && ms >= 0 && ms <= LONGEST_SOAK_MS ? ms : undefined;
}

/** Undefined if any part cannot be read. */
function parseLeaders(text: string): Leader[] | undefined {
  const parts = text.split(';').flatMap((part) => part.trim() || []);
  const leaders = parts.flatMap((part) => {
    const [name = '', time = '0s', ...more] = part.split(/\s+/);
    const soakMs = parseSoak(time);
    return isObjectName(name) && soakMs !== undefined && more.length === 0 ? { name, soakMs } : [];
  });
  return leaders.length === parts.length && parts.length > 0 && parts.length <= MOST_LEADERS ? leaders : undefined;
}

export function leadersOf({ metadata }: KubeObject): Leader[] {
  return parseLeaders(metadata.annotations[AFTER] ?? '') ?? [];
}

/** The pools that wait for this one, each with how long this one must stay healthy for it. */
export function followersOf(name: string, pools: Pool[]): { pool: Pool; soakMs: number }[] {
  return pools
    .filter((pool) => !isControlPlane(pool) && !isSwitchedOn(pool, IGNORE))
    .flatMap((pool) =>
      leadersOf(pool).flatMap((leader) => (leader.name === name ? { pool, soakMs: leader.soakMs } : [])),
    );
}

function unreadable(name: string, value: string, example: string): string {
  return `The annotation ${name} is "${value && quoted(value, 60)}", which cannot be read. A right example is ${example}.`;
}

function describeImpossibleOrder(pool: Pool, pools: Pool[]): string | undefined {
  const byName = new Map(pools.map((each) => [nameOf(each), each]));
  for (const { name } of leadersOf(pool)) {
    const leader = byName.get(name);
    // Files may simply lack the other pool.
    if (!leader && !pool.mayBeStripped) return `The annotation ${AFTER} names pool ${name}, which does not exist.`;
    if (leader && (isSwitchedOn(leader, IGNORE) || switchFault(leader, IGNORE)))
      return `The annotation ${AFTER} names pool ${name}, which Poolwarden cannot watch while it has the annotation ${IGNORE}.`;
  }
  const circle = circleFrom(pool, byName.set(nameOf(pool), pool));
  return circle && `The annotations ${AFTER} make a circle, so no pool can go first: ${circle.join(' waits for ')}.`;
}

/** The way from a pool, through the pools that it waits for, back to itself. */
function circleFrom(start: Pool, byName: Map<string, Pool>): string[] | undefined {
  const ways = new Map([[nameOf(start), [nameOf(start)]]]);
  for (const [name, way] of ways) {
    const pool = byName.get(name);
    for (const leader of pool && !isControlPlane(pool) ? leadersOf(pool) : []) {
      if (leader.name === nameOf(start)) return [...way, leader.name];
      if (!ways.has(leader.name)) ways.set(leader.name, [...way, leader.name]);
    }
  }
  return undefined;
}

/** The setting that an annotation's name is, or is a mistyped form of. */
export function canarySettingMeantBy(name: string): string | undefined {
  return name === 'poolwarden.dev/stop' ? STOPPED : [...CANARY_SETTINGS, STOPPED].find((each) => looksLike(name, each));
}

/** Somebody who mistyped the name believes that the pool is protected. */
export function describeMistypedSetting(pool: KubeObject): string | undefined {
  return describeMistypedName(pool, canarySettingMeantBy);
}

/** Whether an annotation is a person's setting for any gate, or a mistyped form of one. */
export function isGateSetting(name: string): boolean {
  return !!(settingMeantBy(name) ?? canarySettingMeantBy(name));
}
