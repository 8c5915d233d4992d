import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import * as z from 'zod';
import { type Kubeconfig, type KubeconfigEntry, loadKubeconfig } from '../../shared/cluster/connection/kubeconfig.ts';
import type { ClusterChoice } from '../../shared/cluster/credentials.ts';
import type { FileReader } from '../../shared/cluster/file-reader.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { type ObjectSource, PartlyReadable } from '../../shared/cluster/object-source.ts';
import type { ReadGrant } from '../../shared/engine/access.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { ClusterVersions } from '../../shared/openshift/cluster-version.ts';
import { Pods } from '../../shared/openshift/core.ts';
import { allowsNoDisruption, DisruptionBudgets } from '../../shared/openshift/disruption-budgets.ts';
import { text } from '../../shared/openshift/meta.ts';
import type { Outlook, OutlookOptions } from '../../shared/pools/outlook/outlook.ts';
import { type Question, readPools } from '../../shared/pools/read-pools.ts';
import type { ErrorReason } from '../../shared/reasons.ts';
import { poolHealth } from '../../shared/rules/pool-health/index.ts';
import { maintenanceWindow } from '../../shared/rules/window/index.ts';
import { connect, settings } from '../connect.ts';
import { loadFiles } from '../files/load.ts';
import { WantedKinds } from '../files/wanted-kinds.ts';
import { historyIfReadable } from '../history/store.ts';
import { warn } from '../output/terminal.ts';

/** What `poolwarden pools` prints. `errors` has the contexts that could not be asked. */
export interface PoolsReport {
  pools: Outlook[];
  errors: { context: string | null; reason: ErrorReason; message: string }[];
}

/** Each call reads everything anew. */
export type Look = () => Promise<PoolsReport>;

const CONTEXTS_AT_ONCE = 16;
const LOGIN_LIMIT_MS = 20_000;

export function lookAtFiles(files: ObjectSource, question: Question): Look {
  return async () => ({ pools: await readPools(files, { ...question, context: null }), errors: [] });
}

export function lookAtCluster(choice: ClusterChoice, question: Question): Look {
  const api = connect(choice);
  const historyOf: OutlookOptions['historyOf'] = (pool) => historyIfReadable(api, pool);
  return async () => {
    const objects = new PartlyReadable(new LiveReader(api));
    return { pools: await readPools(objects, { ...question, context: api.context, historyOf }), errors: [] };
  };
}

export function lookAtAllContexts(choice: ClusterChoice, question: Question): Look {
  if (choice.context) throw new PoolwardenError('BadUsage', 'Give either --context or --all-contexts, but not both.');
  const kubeconfig = loadKubeconfig(choice.kubeconfig, process.env);
  const contexts = kubeconfig.contextNames;
  if (contexts.length === 0)
    throw new PoolwardenError('NoCluster', 'The kubeconfig has no context. Log in with `oc login`.');
  const { hiddenClusters, wrongUsers } = findNameClashes(kubeconfig);
  for (const { message } of wrongUsers) warn(message);
  const notAsked = hiddenClusters.map(({ context, message }) => ({ context, reason: 'NoCluster' as const, message }));
  const looks = new Map<string, Look>();
  const warnedOf = new Set<string | null>();
  const ask = async (context: string): Promise<PoolsReport> => {
    try {
      const look = looks.get(context) ?? lookAtCluster({ ...choice, context, loginLimitMs: LOGIN_LIMIT_MS }, question);
      looks.set(context, look);
      return await look();
    } catch (error) {
      if (!(error instanceof PoolwardenError)) throw error;
      return { pools: [], errors: [{ context, reason: error.reason, message: error.message }] };
    }
  };
  return async () => {
    const reports = await pLimit(CONTEXTS_AT_ONCE).map(contexts, ask);
    const pools = reports.flatMap((report) => report.pools);
    const errors = reports.flatMap((report) => report.errors);
    // A pool that only some clusters have is no error in the others.
    const leftOut = errors.filter(({ reason }) => reason === 'NoSuchPool' && pools.length > 0);
    for (const { context, message } of leftOut) {
      if (!warnedOf.has(context)) warn(`The report leaves out context ${JSON.stringify(context)}. ${message}`);
      warnedOf.add(context);
    }
    return { pools, errors: [...errors.filter((error) => !leftOut.includes(error)), ...notAsked] };
  };
}

/**
 * Loads all that `pools` needs from a dump, and the kinds in `more`.
 *
 * Pods are most of a must-gather's YAML, but they matter only in a namespace where a PodDisruptionBudget allows no
 * disruption. So the dump is read without them first, and again only if it has such a namespace.
 */
export async function loadDump(paths: string[], more: ReadGrant[] = []): Promise<FileReader> {
  let warnings: string[] = [];
  function load(podsMatterIn: (namespace: string) => boolean): Promise<FileReader> {
    const reads: ReadGrant[] = [
      ...more,
      ...poolHealth.access.reads,
      ...maintenanceWindow.access.reads,
      { resource: ClusterVersions, verbs: ['list'] },
      { resource: Pods, verbs: ['list'], mattersIn: podsMatterIn },
    ];
    warnings = [];
    return loadFiles(paths, new WantedKinds(reads, settings), (message) => warnings.push(message));
  }

  try {
    if (!paths.every(canBeReadTwice)) return await load(() => true);
    const files = await load(() => false);
    // A budget that cannot be read is reported later, with the pool that it may block.
    const budgets = await files.list(DisruptionBudgets).catch(() => []);
    const namespaces = new Set(budgets.filter(allowsNoDisruption).map(({ metadata }) => metadata.namespace));
    return namespaces.size > 0 ? await load((namespace) => namespaces.has(namespace)) : files;
  } finally {
    for (const message of warnings) warn(message);
  }
}

function canBeReadTwice(path: string): boolean {
  try {
    return path !== '-' && (statSync(path).isFile() || statSync(path).isDirectory());
  } catch {
    // The loader explains why the path cannot be read.
    return false;
  }
}

// Of two contexts, clusters or users with the same name, only the first counts. That matters to `--all-contexts`,
// because every kubeconfig from the OpenShift installer calls its context and its user `admin`.

const contextFields = z.object({ cluster: text, user: text }).catch({ cluster: '', user: '' });
const clusterFields = z.object({ server: text }).catch({ server: '' });

interface Clash {
  context: string;
  message: string;
}

/** The entry that a context's own file means by a name, and the one that counts once the files are merged. */
function lookUp(
  entries: KubeconfigEntry[],
  context: KubeconfigEntry,
  field: 'cluster' | 'user',
): Record<'meant' | 'used', KubeconfigEntry | undefined> {
  const name = contextFields.parse(context.fields)[field];
  const named = entries.filter((entry) => entry.name === name);
  return { meant: named.find(({ file }) => file === context.file) ?? named[0], used: named[0] };
}

/** The contexts that would get another file's credentials, or whose cluster no context reaches. */
export function findNameClashes({ contexts, clusters, users }: Kubeconfig): {
  hiddenClusters: Clash[];
  wrongUsers: Clash[];
} {
  const serverOf = (context: KubeconfigEntry, which: 'meant' | 'used'): string =>
    clusterFields.parse(lookUp(clusters, context, 'cluster')[which]?.fields).server;
  const named = contexts.filter(({ name }) => name);
  const counted = named.filter((context) => named.find(({ name }) => name === context.name) === context);
  const reached = new Set(counted.map((context) => serverOf(context, 'used')));
  const hidden = named.filter((context) => serverOf(context, 'meant') && !reached.has(serverOf(context, 'meant')));
  const hiddenClusters = hidden.map(({ name, file }) => ({
    context: name,
    message: describeHiddenCluster(name, file),
  }));
  const wrongUsers = counted.flatMap((context) => {
    const { meant, used } = lookUp(users, context, 'user');
    if (!used || hidden.includes(context) || isDeepStrictEqual(meant?.fields, used.fields)) return [];
    const message = describeWrongUser(context, used);
    return [{ context: context.name, message }];
  });
  return { hiddenClusters, wrongUsers };
}

function describeHiddenCluster(context: string, file: string): string {
  return (
    `The cluster of context ${JSON.stringify(context)} in ${file} is not checked, ` +
    'because an earlier context or cluster has the same name. ' +
    'Rename the entries in that file, or run the command again with that file as --kubeconfig.'
  );
}

type NamedIn = { name: string; file: string };

function describeWrongUser(context: NamedIn, used: NamedIn): string {
  return (
    `Context ${JSON.stringify(context.name)} gets the credentials of user ${JSON.stringify(used.name)} from ` +
    `${used.file}, because that file comes first and has a user of the same name. Rename the user in ${context.file}.`
  );
}
