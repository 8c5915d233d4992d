import pLimit from 'p-limit';
import { loadKubeconfig } from '../../shared/cluster/connection/kubeconfig.ts';
import type { ClusterChoice } from '../../shared/cluster/credentials.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import type { ObjectSource } from '../../shared/cluster/object-source.ts';
import { Reader } from '../../shared/cluster/reader.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { listed } from '../../shared/text.ts';
import { connect } from '../connect.ts';
import { warn } from '../output/warn.ts';
import { findNameClashes } from './name-clashes.ts';
import type { Outlook } from './outlook.ts';
import { PartlyReadable } from './partly-readable.ts';
import { type OutlookOptions, readOutlook } from './read-outlook.ts';

/** What `poolwarden pools` prints. `errors` has the contexts that could not be asked. */
export interface PoolsReport {
  pools: Outlook[];
  errors: { context: string | null; reason: string; message: string }[];
}

interface Question {
  /** Undefined for every pool. */
  name: string | undefined;
  minutesPerNode?: number;
}

/** Each call reads everything anew. */
export type Look = () => Promise<PoolsReport>;

/** The limit saves memory: each pool that is being read keeps its rendered configs and their sources loaded. */
const POOLS_AT_ONCE = 4;
const CONTEXTS_AT_ONCE = 16;

export function lookAtFiles(files: ObjectSource, question: Question): Look {
  return async () => ({ pools: await readPools(files, { ...question, context: null }), errors: [] });
}

export function lookAtCluster(choice: ClusterChoice, question: Question): Look {
  const api = connect(choice);
  return async () => {
    const objects = new PartlyReadable(new LiveReader(api));
    const pools = await readPools(objects, { ...question, context: api.context });
    return { pools: pools.map((pool) => withRefusals(pool, objects)), errors: [] };
  };
}

export function lookAtAllContexts(choice: ClusterChoice, question: Question): Look {
  const kubeconfig = loadKubeconfig(choice.kubeconfig, process.env);
  const contexts = kubeconfig.contextNames;
  if (contexts.length === 0)
    throw new PoolwardenError('NoCluster', 'The kubeconfig has no context. Log in with `oc login`.');
  const { hiddenClusters, wrongUsers } = findNameClashes(kubeconfig);
  for (const { message } of wrongUsers) warn(message);
  const notAsked = hiddenClusters.map(({ context, message }) => ({ context, reason: 'NoCluster', message }));
  const looks = new Map<string, Look>();
  const warnedOf = new Set<string | null>();
  const ask = async (context: string): Promise<PoolsReport> => {
    try {
      const look = looks.get(context) ?? lookAtCluster({ ...choice, context }, question);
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

async function readPools(objects: ObjectSource, { name, ...options }: Question & OutlookOptions): Promise<Outlook[]> {
  const reader = new Reader(objects, { isCommand: true, listsWhole: name === undefined });
  const all = await reader.list(Pools, { ifUncollected: 'none' });
  const chosen = all.filter((pool) => name === undefined || nameOf(pool) === name);
  if (chosen.length > 0) return pLimit(POOLS_AT_ONCE).map(chosen, (pool) => readOutlook(reader, pool, options));
  if (all.length > 0) {
    throw new PoolwardenError(
      'NoSuchPool',
      `There is no pool ${JSON.stringify(name)}. The pools are ${listed(all.map(nameOf), 20)}.`,
    );
  }
  throw noPoolIn(objects);
}

export function noPoolIn(objects: ObjectSource): PoolwardenError {
  return new PoolwardenError(
    'NoSuchPool',
    objects.source === 'cluster'
      ? 'This cluster has no MachineConfigPool. Hosted clusters have no pools, and neither do clusters that are not OpenShift. Check that you are logged in to the right cluster.'
      : 'The files hold no MachineConfigPool. Add the output of: oc get machineconfigpools,machineconfigs,nodes -o yaml',
  );
}

/** Adds a warning for each forbidden read that no warning mentions yet. Some reads fall back silently when refused. */
function withRefusals(pool: Outlook, objects: PartlyReadable): Outlook {
  const unsaid = objects
    .warnings()
    .filter(({ message }) => !pool.warnings.some((warning) => warning.message.includes(message)));
  return { ...pool, warnings: [...pool.warnings, ...unsaid] };
}
