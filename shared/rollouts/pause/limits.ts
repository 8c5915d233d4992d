import { HOLD } from '../../annotations.ts';
import { REQUIRED_FOR_UPGRADE } from '../../openshift/pools.ts';

const paused = (root: string): string => `dyn(${root}).?spec.?paused.orValue(false)`;
const annotation = (root: string, name: string): string => `${root}.metadata.?annotations[?'${name}'].orValue('')`;
const holds = (root: string): string =>
  `(${annotation(root, HOLD)} != '' && !${annotation(root, HOLD)}.contains('"yielded":true'))`;
const pauses = `(${paused('object')} && !${paused('oldObject')})`;
const isOutsideControlPlane = `!(oldObject.metadata.name in ['master', 'arbiter']) && !oldObject.metadata.?labels[?'${REQUIRED_FOR_UPGRADE}'].hasValue()`;

/** The annotations that a rule must be allowed to change, if it pauses pools. */
export const PAUSE_ANNOTATIONS = [HOLD];

/**
 * The same rules of ownership in CEL, for the admission policy of a rule that pauses pools. `consent` tests that the
 * pool asks for a pause.
 */
export function pauseLimits(consent: { expression: string; words: string }): { expression: string; message: string }[] {
  return [
    {
      expression: `!${pauses} || (${consent.expression} && ${isOutsideControlPlane} && ${holds('object')})`,
      message: `may pause a pool only if the pool has ${consent.words} and is not part of the control plane, and must set the annotation ${HOLD} in the same write`,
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
}
