import { HOLD, STOPPED } from '../annotations.ts';
import { mergePatch } from '../cluster/planned-writes.ts';
import { type Access, changesOnly, onlyChange } from '../engine/access.ts';
import { annotationChange, type Step } from '../engine/plan.ts';
import { type Reasons, type Verdict, verdictsFor } from '../engine/verdict.ts';
import type { PoolPatch } from '../gates/decision.ts';
import { isOurManager } from '../gates/ownership.ts';
import { isOwnStop, stopOf } from '../gates/stop.ts';
import { describeStop } from '../gates/words.ts';
import type { Node } from '../openshift/core.ts';
import { managersOfAnnotation, nameOf } from '../openshift/meta.ts';
import { type Pool, Pools, REQUIRED_FOR_UPGRADE } from '../openshift/pools.ts';
import { listed, quoted } from '../text.ts';

/** The step that sends a patch of the gates. Undefined if the patch would change nothing. */
export function poolWrite(
  { pool, nodes }: { pool: Pool; nodes: Node[] },
  patch: PoolPatch,
  why: Verdict,
): Step | undefined {
  const paused = patch.spec?.paused;
  const changes = [
    ...(paused === undefined ? [] : [{ label: 'spec.paused', before: String(!paused), after: String(paused) }]),
    ...Object.entries(patch.metadata.annotations).map(([name, value]) => annotationChange(pool, name, value)),
  ];
  if (changes.length === 0) return undefined;
  const charge = { wanted: [occasionOf(pool, nodes), patch] };
  return { write: mergePatch(Pools, pool, patch), why, changes, charge, holdsBack: paused === true };
}

/** The reasons that every rule which pauses pools can give. */
export const pauseReasons = {
  PoolHeld: 'changed',
  HoldReleased: 'changed',
  HoldYielded: 'changed',
  ReleaseChanged: 'blocked',
  HoldStranded: 'blocked',
  FaultFound: 'blocked',
  Stopped: 'waiting',
} as const satisfies Reasons;
const verdict = verdictsFor(pauseReasons);

/** Undefined unless the pool is stopped. `poolwarden stop` records its own Event, but `oc annotate` does not. */
export function stoppedVerdict(pool: Pool): Verdict | undefined {
  const stop = stopOf(pool);
  if (!stop) return undefined;
  const managers = managersOfAnnotation(pool, STOPPED);
  const stopped = verdict(isOwnStop(stop) ? 'FaultFound' : 'Stopped', describeStop(pool, stop));
  if (managers.length === 0 || managers.some(isOurManager)) return stopped;
  const who = quoted(
    listed(
      managers.map(({ manager }) => manager),
      3,
    ),
    100,
  );
  const message = `The field manager ${who} stopped pool ${nameOf(pool)}: ${stop.reason}`;
  return { ...stopped, notice: { reason: 'PoolStopped', message } };
}

/**
 * Each node that joins a pool has the same forecast written and removed again. These repeats are no fight with another
 * controller, so the budget tells them apart by the pool's nodes. If the same node joins again, the time of the condition
 * `Updated` has changed.
 */
function occasionOf({ spec, status }: Pool, nodes: Node[]): unknown {
  const updated = status.conditions.find(({ type }) => type === 'Updated');
  const members = nodes.map(({ metadata }) => `${metadata.name} ${metadata.uid}`).sort();
  return [spec.configuration.name, status.machineCount, members, updated?.lastTransitionTime];
}

const paused = (root: string): string => `dyn(${root}).?spec.?paused.orValue(false)`;
const annotation = (root: string, name: string): string => `${root}.metadata.?annotations[?'${name}'].orValue('')`;
const holds = (root: string): string =>
  `(${annotation(root, HOLD)} != '' && !${annotation(root, HOLD)}.contains('"yielded":true'))`;
const isStopped = (root: string): string => `${root}.metadata.?annotations[?'${STOPPED}'].hasValue()`;
const pauses = `(${paused('object')} && !${paused('oldObject')})`;
const stopStays =
  `${annotation('object', STOPPED)} == ${annotation('oldObject', STOPPED)} && ` +
  `(${paused('object')} || !${paused('oldObject')})`;
const isOutsideControlPlane =
  `!(oldObject.metadata.name in ['master', 'arbiter']) && ` +
  `!oldObject.metadata.?labels[?'${REQUIRED_FOR_UPGRADE}'].hasValue()`;

/**
 * The access of a rule that pauses pools and writes `annotations`. Its limits are the rules of ownership in CEL, for the
 * admission policy. `consent` tests that the pool asks for a pause.
 */
export function pauseGrant(
  annotations: string[],
  consent: { expression: string; words: string },
): Access['writes'][number] {
  const { expression, words } = consent;
  const limits = [
    ...onlyChange({ fields: ['spec'], annotations: [...annotations, HOLD, STOPPED] }),
    { expression: changesOnly('spec', ['paused']), message: "may change only spec.paused in a pool's spec" },
    {
      expression: `!${pauses} || ((${expression} || ${isStopped('object')}) && ${isOutsideControlPlane} && ${holds('object')})`,
      message:
        `may pause a pool only if the pool is stopped or has ${words}, and is not part of the control plane, ` +
        `and must set the annotation ${HOLD} in the same write`,
    },
    {
      expression: `${paused('object')} || !${paused('oldObject')} || ${holds('oldObject')}`,
      message: `may unpause a pool only if the annotation ${HOLD} shows that Poolwarden paused it`,
    },
    {
      expression: `!${isStopped('oldObject')} || (${isStopped('object')} && ${stopStays})`,
      message: `may not unpause a stopped pool, or change or remove its annotation ${STOPPED}`,
    },
    // Without this limit, one write could add the annotation to someone else's pause, and a second could unpause.
    {
      expression: `!${holds('object')} || ${holds('oldObject')} || ${pauses}`,
      message: `may claim a pause with the annotation ${HOLD} only in the write that pauses the pool`,
    },
  ];
  return { resource: Pools, verbs: ['patch'], limits };
}
