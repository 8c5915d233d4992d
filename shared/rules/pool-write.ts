import { HOLD } from '../annotations.ts';
import { mergePatch } from '../cluster/planned-writes.ts';
import type { Access } from '../engine/access.ts';
import { changesOnly, onlyChange } from '../engine/access.ts';
import { annotationChange, type Step } from '../engine/plan.ts';
import type { Verdict } from '../engine/verdict.ts';
import type { PoolPatch } from '../gates/decision.ts';
import type { Node } from '../openshift/core.ts';
import { type Pool, Pools, REQUIRED_FOR_UPGRADE } from '../openshift/pools.ts';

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
  return { write: mergePatch(Pools, pool, patch), why, changes, charge: { wanted: [occasionOf(pool, nodes), patch] } };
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
const pauses = `(${paused('object')} && !${paused('oldObject')})`;
const isOutsideControlPlane = `!(oldObject.metadata.name in ['master', 'arbiter']) && !oldObject.metadata.?labels[?'${REQUIRED_FOR_UPGRADE}'].hasValue()`;

/**
 * The access of a rule that pauses pools and writes `annotations`. Its limits are the rules of ownership in CEL, for the
 * admission policy. `consent` tests that the pool asks for a pause.
 */
export function pauseGrant(
  annotations: string[],
  consent: { expression: string; words: string },
): Access['writes'][number] {
  const limits = [
    ...onlyChange({ fields: ['spec'], annotations: [...annotations, HOLD] }),
    { expression: changesOnly('spec', ['paused']), message: "may change only spec.paused in a pool's spec" },
    {
      expression: `!${pauses} || (${consent.expression} && ${isOutsideControlPlane} && ${holds('object')})`,
      message:
        `may pause a pool only if the pool has ${consent.words} and is not part of the control plane, ` +
        `and must set the annotation ${HOLD} in the same write`,
    },
    {
      expression: `${paused('object')} || !${paused('oldObject')} || ${holds('oldObject')}`,
      message: `may unpause a pool only if the annotation ${HOLD} shows that Poolwarden paused it`,
    },
    // Without this limit, one write could add the annotation to someone else's pause, and a second could unpause.
    {
      expression: `!${holds('object')} || ${holds('oldObject')} || ${pauses}`,
      message: `may claim a pause with the annotation ${HOLD} only in the write that pauses the pool`,
    },
  ];
  return { resource: Pools, verbs: ['patch'], limits };
}
