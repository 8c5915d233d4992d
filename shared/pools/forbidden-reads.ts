import { type ObjectSource, PartlyReadable } from '../cluster/object-source.ts';
import { type Remark, remark } from '../rollouts/remark.ts';

/**
 * A note for each read that the caller was forbidden, unless a remark in `said` already reports it. Some reads fall back
 * silently when refused. Namespaced kinds are left out, because they do not concern every pool.
 */
export function forbiddenReads(objects: ObjectSource, said: Remark[] = []): Remark[] {
  return [...(objects instanceof PartlyReadable ? objects.refusals.values() : [])]
    .filter(({ resource, gap }) => !resource.namespaced && !said.some((each) => each.gap === gap))
    .map(({ resource: { kind }, gap }) => ({
      ...remark('note', { kind, name: '' }, 'NotCollected', gap.message),
      gap,
      asksForKind: true,
    }));
}
