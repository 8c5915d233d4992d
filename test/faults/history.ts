import { expect } from 'vitest';
import { MCO } from '../../shared/openshift/core.ts';

/** Each update of a node that the audit log shows: where it was sent, and when it started and finished. */
function updatesIn(entries, controller) {
  const updates = [];
  for (const {
    user,
    verb,
    requestURI,
    objectRef,
    requestObject,
    responseStatus,
    requestReceivedTimestamp,
  } of entries) {
    const hasLanded = verb === 'patch' && responseStatus.code < 300 && !requestURI.includes('dryRun');
    if (user.username !== controller || !hasLanded || objectRef.resource !== 'nodes') continue;
    const { [`${MCO}/desiredConfig`]: to, [`${MCO}/currentConfig`]: reached } =
      requestObject.metadata?.annotations ?? {};
    // The history keeps whole seconds.
    const at = Math.floor(Date.parse(requestReceivedTimestamp) / 1000) * 1000;
    if (to) updates.push({ name: objectRef.name, to, startedAt: at });
    if (reached) updates.findLast(({ name }) => name === objectRef.name).finishedAt = at;
  }
  return updates;
}

/**
 * The history may lack what the function missed. But each update in it must be one of the audit log's, used once and in
 * order, and none of its times may be before the real one. Returns how many updates the history and the log have.
 */
export function checkHistory(rollouts, entries, controller) {
  const real = updatesIn(entries, controller);
  const told = rollouts.toReversed().flatMap(({ to, nodes }) => nodes.map((node) => ({ ...node, to })));
  const next = new Map();
  for (const update of told) {
    const isNotLater = (each, field) => !update[field] || each[field] <= Date.parse(update[field]);
    const index = real.findIndex(
      (each, at) =>
        at >= (next.get(update.name) ?? 0) &&
        each.name === update.name &&
        each.to === update.to &&
        isNotLater(each, 'startedAt') &&
        isNotLater(each, 'finishedAt'),
    );
    expect(index, `${JSON.stringify(update)} among ${JSON.stringify(real)}`).toBeGreaterThanOrEqual(0);
    next.set(update.name, index + 1);
  }
  expect(rollouts.filter(({ outcome }) => outcome === 'waiting' || outcome === 'updating')).toEqual([]);
  expect(told.filter(({ outcome }) => outcome === 'updating')).toEqual([]);
  return { told, real };
}
