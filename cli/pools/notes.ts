import { distinct } from '../../shared/data.ts';
import type { Outlook } from '../../shared/pools/outlook/outlook.ts';
import { type Remark, withSeverity } from '../../shared/rollouts/remark.ts';

/** The kinds that most dumps lack, with what `oc get` needs to collect each. */
const OFTEN_UNREAD = new Map([
  ['KubeletConfig', 'kubeletconfigs'],
  ['ContainerRuntimeConfig', 'containerruntimeconfigs'],
  ['PodDisruptionBudget', 'pdb,pods'],
]);

/** The notes, without repeats. Those that ask for the same few kinds are joined into one, to keep the page short. */
export function notesOf(pools: Pick<Outlook, 'remarks' | 'context'>[]): string[] {
  const remarks = pools.flatMap((pool) => withSeverity('note', pool.remarks));
  const isAboutKind = ({ kind, asksForKind }: Remark): boolean => !!asksForKind && OFTEN_UNREAD.has(kind);
  const others = distinct(remarks.filter((remark) => !isAboutKind(remark)).map(({ message }) => message));
  const kinds = [...OFTEN_UNREAD.keys()].filter((kind) =>
    remarks.some((remark) => isAboutKind(remark) && remark.kind === kind),
  );
  if (kinds.length === 0) return others;
  const cause = pools.some(({ context }) => context === null)
    ? `The files do not contain all of them. Add the output of: oc get ${kinds.map((kind) => OFTEN_UNREAD.get(kind))} -A -o yaml`
    : 'You do not have permission to read them.';
  return [
    ...others,
    `Poolwarden could not check these objects, which can also block a pool: ${kinds.map((kind) => `${kind}s`).join(', ')}. ${cause}`,
  ];
}
