import pLimit from 'p-limit';
import { loadKubeconfig } from '../../shared/cluster/connection/kubeconfig.ts';
import type { ClusterChoice } from '../../shared/cluster/credentials.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { type ObjectSource, PartlyReadable } from '../../shared/cluster/object-source.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import type { Outlook, OutlookOptions } from '../../shared/pools/outlook/outlook.ts';
import { type Question, readPools } from '../../shared/pools/read-pools.ts';
import type { ErrorReason } from '../../shared/reasons.ts';
import { connect } from '../connect.ts';
import { historyIfReadable } from '../history/store.ts';
import { warn } from '../output/terminal.ts';
import { findNameClashes } from './name-clashes.ts';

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
