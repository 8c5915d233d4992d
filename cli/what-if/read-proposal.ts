import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { distance } from 'fastest-levenshtein';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { CLUSTER, MCO } from '../../shared/openshift/core.ts';
import { groupOf, metadata } from '../../shared/openshift/meta.ts';
import { mayConcernNodes } from '../../shared/proposals/embedded.ts';
import { KNOWN_KINDS } from '../../shared/proposals/known-kinds.ts';
import type { Manifest } from '../../shared/proposals/manifest.ts';
import type { Proposal } from '../../shared/proposals/present.ts';
import { changedUses } from '../../shared/proposals/uses.ts';
import { type Remark, remark } from '../../shared/rollouts/remark.ts';
import { warn } from '../output/terminal.ts';
import { accountFor, NO_OBJECT, skipped } from './account.ts';
import { atMergeBase, type GitBase, type Place } from './git-base.ts';
import { Untouched } from './large-files.ts';
import { type Compared, compareOverlays } from './overlays/compare.ts';
import type { Surroundings } from './overlays/inputs.ts';
import { type ReadSide, readSide } from './read-files.ts';
import {
  changedImports,
  deletionsBeside,
  describeSubmodule,
  emptySubmodules,
  unreadSubmodules,
  withButaneBeside,
} from './unseen-changes.ts';

const NO_PROPOSAL =
  'The proposal holds no Kubernetes object. If a command wrote it, check whether that command failed. ' +
  'To check the deletion of objects, use only --delete.';
const NO_BASE =
  'The base holds no Kubernetes object. If a command wrote it, check whether that command failed. ' +
  'If there were no manifests before the change, leave out --base.';

export interface ProposalArguments {
  base?: string[];
  baseRef?: string;
  delete?: string[];
}

/** `env` is for git and for the builder of kustomizations. */
export async function readProposal(
  paths: string[],
  given: ProposalArguments,
  env: NodeJS.ProcessEnv,
): Promise<Proposal> {
  const { base, baseRef, delete: deleted = [] } = given;
  const deletions = deleted.map(parseDeletion);
  if (baseRef !== undefined)
    return atMergeBase(baseRef, distinct(paths), env, (gitBase) => compareInGit(gitBase, deletions, env));
  const around = { untouched: new Untouched() };
  const own = placesOf(paths).map((place, index) => ({ ...place, twin: base && distinct(base)[index] }));
  const after = await readSide(own, env, around);
  const before = base && (await readSide(placesOf(base), env, asBase(around, after)));
  return compare(after, before, compareOverlays(after, before), deletions, [
    ...emptySubmodules(before ? [after, before] : [after]),
    ...changedImports(after.files, before?.files ?? [], undefined),
  ]);
}

function asBase(around: Surroundings, { overlays }: ReadSide): Surroundings {
  return { ...around, ofProposal: new Set(overlays.flatMap(({ finder }) => [...finder.realPaths])) };
}

async function compareInGit(base: GitBase, deletions: Manifest[], env: NodeJS.ProcessEnv): Promise<Proposal> {
  const { later, earlier, around, others, submodules, withOwnName } = base;
  try {
    const own = await readSide(later, env, around);
    const [after, before] = await withButaneBeside(own, await readSide(earlier, env, asBase(around, own)), others);
    const compared = compareOverlays(after, before);
    const histories = await Promise.all(compared.dropped.map(base.lastSeenAt));
    const dropped = compared.dropped.filter((_, index) => mayHaveListedNodes(histories[index]));
    const remarks = compared.remarks.map((each) => ({ ...each, message: withOwnName(each.message) }));
    return compare(after, before, { ...compared, dropped, remarks }, deletions, [
      ...deletionsBeside(later, others),
      ...unreadSubmodules(submodules, [after, before]),
      ...changedImports(after.files, before.files, others),
      ...(base.turnsOutToBeHead ? [onBaseAtHead(after, before)] : []),
    ]);
  } catch (error) {
    if (!(error instanceof PoolwardenError)) throw error;
    const message = [withOwnName(error.message), ...submodules.map(describeSubmodule)].join('\n');
    throw new PoolwardenError(error.reason, message, { cause: error });
  }
}

const mayHaveListedNodes = (patch: string | undefined): boolean =>
  patch === undefined || /kustomization/i.test(patch) || mayConcernNodes(patch);

/** Such a base shows only what is not committed. If that is no manifest, the change that was meant is in the base. */
function onBaseAtHead(after: ReadSide, before: ReadSide): Remark {
  const manifestsOf = ({ files }: ReadSide): string[] =>
    files.filter(({ objects }) => objects.length > 0).map(({ place, digest }) => `${place} ${digest}`);
  const problem = 'The base that --base-ref gives is HEAD itself, so what is already committed was not compared.';
  const cure = 'To check a commit that is merged, name the commit before it, such as --base-ref HEAD~1.';
  return isDeepStrictEqual(manifestsOf(after), manifestsOf(before))
    ? skipped(`${problem} ${cure}`)
    : remark('warning', NO_OBJECT, 'BasePresumed', `${problem} This answer assumes that it has been applied.`);
}

function placesOf(paths: string[]): Place[] {
  return distinct(paths).map((path) => ({ path, origin: path === '-' ? 'standard input' : path }));
}

/** `gaps` are the remarks on what could not be read or compared, apart from the files of the two sides. */
function compare(
  after: ReadSide,
  before: ReadSide | undefined,
  overlays: Compared,
  deletions: Manifest[],
  gaps: Remark[],
): Proposal {
  const remarks = [...accountFor(after.files, before?.files ?? []), ...gaps];
  for (const { message } of remarks) warn(message);
  // An empty side looks like a change that deletes everything, or nothing.
  const isEmpty = ({ objects, mayBeEmpty }: ReadSide): boolean => objects.length === 0 && !mayBeEmpty;
  if (isEmpty(after)) throw new PoolwardenError('BadUsage', NO_PROPOSAL);
  if (before && isEmpty(before) && !before.files.some((file) => file.error))
    throw new PoolwardenError('BadUsage', NO_BASE);
  remarks.push(...overlays.remarks);
  if (overlays.isUntouched && deletions.length === 0) return { objects: [], base: [], deletions, remarks };
  return {
    objects: after.objects,
    base: before && overlays.base,
    deletions,
    unseenDeletions: overlays.dropped.map((path) => basename(path)),
    remarks: [...remarks, ...(before ? changedUses(after, before) : [])],
  };
}

const SHORT_NAMES = new Map([
  ['mc', `machineconfig.${MCO}`],
  ['mcp', `machineconfigpool.${MCO}`],
  ['ctrcfg', `containerruntimeconfig.${MCO}`],
]);

/**
 * Only a kind with a longer name than this is suggested for a typing error. A short name is close to too many others.
 */
const SHORT_KIND = 10;

/** Reads one `--delete`. As with `oc`, the kind may be in any case, in the plural, or followed by its group. */
export function parseDeletion(argument: string): Manifest {
  const [, spelled, name] = /^([A-Za-z][\w.-]*)\/([^/\s]+)$/.exec(argument) ?? [];
  if (!spelled || !name) {
    const example = 'such as MachineConfig/50-worker-chrony';
    throw new PoolwardenError(
      'BadUsage',
      `--delete cannot use ${JSON.stringify(argument)}. Give it Kind/name, ${example}.`,
    );
  }
  const [word = '', ...group] = (SHORT_NAMES.get(spelled.toLowerCase()) ?? spelled.toLowerCase()).split('.');
  const candidates = KNOWN_KINDS.filter(
    ({ apiVersion, kind, plural }) =>
      [kind.toLowerCase(), plural].includes(word) && groupOf(apiVersion).startsWith(group.join('.')),
  );
  const meant = KNOWN_KINDS.find(({ kind }) => kind.length > SHORT_KIND && distance(kind.toLowerCase(), word) <= 2);
  if (candidates.length === 0 && meant) {
    throw new PoolwardenError(
      'BadUsage',
      `--delete names the kind ${JSON.stringify(spelled)}, which Poolwarden does not know. Did you mean ${meant.kind}?`,
    );
  }
  // Two kinds are called Node. The name `cluster` means nodes.config/cluster, and any other name means a machine.
  const { apiVersion, kind } = (name === CLUSTER ? candidates[0] : candidates.at(-1)) ?? {
    apiVersion: '',
    kind: spelled,
  };
  return { apiVersion, kind, metadata: metadata.parse({ name }), content: {} };
}
