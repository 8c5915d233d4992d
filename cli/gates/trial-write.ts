import { ROLLOUT } from '../../shared/annotations.ts';
import { pathOf } from '../../shared/cluster/api.ts';
import { hasStatus, PoolwardenError } from '../../shared/errors.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';
import { type CommonOptions, connect } from '../connect.ts';

const ACCOUNT = `system:serviceaccount:${DEFAULT_NAMESPACE}:poolwarden-pool-paused`;

/** Why the function `pool-paused` cannot write to a pool, or why that is unknown. */
export interface WriteProblem {
  /** With `no-role`, the request did not get as far as any webhook. */
  cause: 'refused' | 'no-role' | 'unknown';
  /** Whole sentences. */
  message: string;
}

/**
 * Sends a patch as the function's account, as a dry run. Undefined if it would be accepted. On ROSA Classic and OSD a
 * webhook refuses it, and the guard would then close a pool that no function can open.
 */
export async function tryWriteAsFunction(options: CommonOptions, pool: string): Promise<WriteProblem | undefined> {
  const api = connect({ ...options, as: ACCOUNT, asGroup: [], asUid: '' });
  // The admission policies of every release let the function write this annotation.
  const body = { metadata: { annotations: { [ROLLOUT]: 'dry run' } } };
  try {
    const path = `${pathOf(Pools, undefined, pool)}?dryRun=All`;
    await api.call('PATCH', path, { body, contentType: 'application/merge-patch+json' });
    return undefined;
  } catch (error) {
    if (!(error instanceof PoolwardenError)) throw error;
    return problemOf(pool, error);
  }
}

function problemOf(pool: string, error: PoolwardenError): WriteProblem {
  const writes = `the writes of the function pool-paused to pool ${pool}`;
  const refuser = /(admission webhook "[^"]*"|ValidatingAdmissionPolicy '[^']*').* denied (the )?request/;
  const [, by] = refuser.exec(error.message) ?? [];
  if (by)
    return {
      cause: 'refused',
      message: `The ${by} refuses ${writes}, so no window could open and no canary could start.`,
    };
  const unknown = `It is unknown whether a webhook refuses ${writes}, which would keep a window closed for good.`;
  if (hasStatus(error, 403) && error.message.includes(`User "${ACCOUNT}" cannot patch`))
    return { cause: 'no-role', message: `${unknown} The function has no role that lets it write yet.` };
  const why = error.message.includes('cannot impersonate') ? `You may not act as ${ACCOUNT}.` : error.message;
  return { cause: 'unknown', message: `${unknown} ${why}` };
}
