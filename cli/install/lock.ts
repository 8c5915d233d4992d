import { setInterval as every, setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { type Api, pathOf } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { hasStatus, messageOf, PoolwardenError } from '../../shared/errors.ts';
import { count, type Kind, metadata, section } from '../../shared/openshift/meta.ts';
import { warn } from '../output/terminal.ts';
import { OUR_LABELS } from './parts.ts';
import { type Right, requireOurLabels, rightsOn } from './prerequisites.ts';
import { PartWriter } from './write.ts';

const lease = z.object({ metadata, spec: section({ leaseDurationSeconds: count }) });
type Lease = z.output<typeof lease>;

const Leases: Kind<Lease> = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
  schema: lease,
};

export const LOCK_RIGHTS: Right[] = rightsOn([Leases], 'get', 'create', 'patch', 'delete');

// Poolwarden's own namespace does not exist before a first install.
const NAMESPACE = 'default';
const NAME = 'poolwarden-install';
const PATH = pathOf(Leases, NAMESPACE, NAME);
const LEASE_SECONDS = 30;
const RENEWAL_MS = 5000;

/**
 * Lets one `install` or `uninstall` at a time read the cluster and write to it. Otherwise each would delete by what it
 * saw before the other wrote, and could leave write roles without their policies.
 */
export async function whileLocked<T>(api: Api, work: (writer: PartWriter) => Promise<T>): Promise<T> {
  const { uid } = (await acquire(api)).metadata;
  const done = new AbortController();
  keepRenewed(api, uid, done.signal).catch(() => {});
  try {
    return await work(new PartWriter(api, () => renew(api, uid)));
  } finally {
    done.abort();
    await release(api, { uid }).catch((error: unknown) =>
      warn(`The next run waits ${LEASE_SECONDS} seconds for Lease ${NAMESPACE}/${NAME}. ${messageOf(error)}`),
    );
  }
}

async function acquire(api: Api): Promise<Lease> {
  const body = {
    metadata: { name: NAME, labels: OUR_LABELS },
    spec: { holderIdentity: 'poolwarden', leaseDurationSeconds: LEASE_SECONDS },
  };
  for (;;) {
    try {
      return lease.parse(await api.call('POST', pathOf(Leases, NAMESPACE), { body }));
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      await waitForRelease(api);
    }
  }
}

/** A Lease that nobody renews is left from an interrupted run. Its age is measured here, because clocks differ. */
async function waitForRelease(api: Api): Promise<void> {
  let seen: { version: string; at: number } | undefined;
  for (;;) {
    const held = await new LiveReader(api).get(Leases, NAME, NAMESPACE);
    if (!held) return;
    requireOurLabels([{ resource: Leases, metadata: held.metadata }]);
    if (!seen)
      warn(
        `Another install or uninstall holds Lease ${NAMESPACE}/${NAME}, so this one waits. ` +
          `If that one was interrupted, the wait ends in ${LEASE_SECONDS} seconds.`,
      );
    const { uid, resourceVersion } = held.metadata;
    if (seen?.version !== resourceVersion) seen = { version: resourceVersion, at: performance.now() };
    if (performance.now() - seen.at > held.spec.leaseDurationSeconds * 1000)
      return release(api, { uid, resourceVersion });
    await sleep(500);
  }
}

/** A failure here stops nothing, because the renewal before the next write meets it too. */
async function keepRenewed(api: Api, uid: string, signal: AbortSignal): Promise<void> {
  for await (const _ of every(RENEWAL_MS, undefined, { signal })) await renew(api, uid).catch(() => {});
}

async function renew(api: Api, uid: string): Promise<void> {
  const body = [
    { op: 'test', path: '/metadata/uid', value: uid },
    // The API server wants microseconds.
    { op: 'add', path: '/spec/renewTime', value: new Date().toISOString().replace('Z', '000Z') },
  ];
  await api.call('PATCH', PATH, { body, contentType: 'application/json-patch+json' }).catch((error: unknown) => {
    if (!hasStatus(error, 404, 422)) throw error;
    throw new PoolwardenError(
      'ApiError',
      `This run has lost Lease ${NAMESPACE}/${NAME}, so it stopped before its work was done. ` +
        'Another install or uninstall may have taken over. See what is installed, and run this again if needed.',
    );
  });
}

async function release(api: Api, preconditions: { uid: string; resourceVersion?: string }): Promise<void> {
  await api.call('DELETE', PATH, { body: { preconditions } }).catch((error: unknown) => {
    if (!hasStatus(error, 404, 409)) throw error;
  });
}
