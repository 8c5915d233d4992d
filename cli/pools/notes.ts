import { distinct } from '../../shared/data.ts';
import type { Obstacle } from '../../shared/rollouts/obstacles/obstacle.ts';
import type { Outlook } from './outlook.ts';
import { ONLY_THOSE_IN_FILES } from './read-budgets.ts';

/** The kinds that most dumps lack, with what `oc get` needs to collect each. */
const OFTEN_UNREAD = new Map([
  ['KubeletConfig', 'kubeletconfigs'],
  ['ContainerRuntimeConfig', 'containerruntimeconfigs'],
  ['PodDisruptionBudget', 'pdb,pods'],
]);

/**
 * The warnings that block nothing, without repeats. The warnings about whole kinds that could not be read are joined
 * into one note, to keep the page short.
 */
export function notesOf(pools: Pick<Outlook, 'warnings' | 'context'>[]): string[] {
  const remarks = pools.flatMap(({ warnings }) => warnings.filter(({ brief }) => !brief));
  // If the files already hold budgets, it would not help to ask for them again.
  const isAboutKind = ({ reason, kind, name, message }: Obstacle): boolean =>
    reason === 'NotCollected' && !name && OFTEN_UNREAD.has(kind) && !message.endsWith(ONLY_THOSE_IN_FILES);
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
