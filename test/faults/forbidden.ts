import { isRecord } from '../support/audit.ts';

const PROFILES = ['Default', 'MediumUpdateAverageReaction', 'LowUpdateSlowReaction'];

/**
 * Describes each write in the audit log that a function must never make. A write that a role or an admission policy
 * refused is among them, because the function should not have tried it.
 */
export function forbiddenWrites(attempts, isLedgerIntact) {
  const found = [];
  const counts = new Map();
  let profile = 0;
  for (const entry of attempts) {
    const { verb, objectRef, requestObject, responseStatus } = entry;
    const what = `${verb} ${objectRef.resource}/${objectRef.name}`;
    if ([403, 422].includes(responseStatus.code)) found.push(`${what} was refused: ${responseStatus.message}`);
    if (responseStatus.code >= 300 || isRecord(entry)) continue;

    found.push(...harmsOf(entry).map((harm) => `${what} ${harm}`));
    if (requestObject?.spec?.workerLatencyProfile) {
      const next = PROFILES.indexOf(requestObject.spec.workerLatencyProfile);
      if (Math.abs(next - profile) !== 1) found.push(`${what} went from ${PROFILES[profile]} to ${PROFILES[next]}`);
      profile = next;
    }
    // The same repair of a ConfigMap is allowed once in ten minutes, and no seed runs that long.
    const limit = { pods: 5, configmaps: verb === 'create' ? 5 : 1 }[objectRef.resource];
    const wanted = `${what} ${JSON.stringify(requestObject?.data)}`;
    counts.set(wanted, (counts.get(wanted) ?? 0) + 1);
    // The budget is kept in the ledger, so a damaged entry may rightly cost more writes.
    if (isLedgerIntact && counts.get(wanted) > limit) found.push(`${what} overran its budget`);
  }
  return found;
}

function harmsOf({ objectRef, requestObject, responseObject }) {
  return [
    objectRef.resource === 'pods' && responseObject.status.phase !== 'Failed' && 'hit a pod that was alive',
    requestObject?.spec?.paused === false && !['held', 'raced'].includes(objectRef.name) && "lifted another's pause",
  ].filter(Boolean);
}
