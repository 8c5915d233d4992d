import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const HOUR_MS = 3_600_000;
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/** Puts a recording of record.ts into the cluster, as if the release had stored it a moment ago. */
export async function restore(admin, release) {
  const text = readFileSync(join(import.meta.dirname, release, 'stored.jsonl'), 'utf8');
  const linesOf = (all) => all.trim().split('\n');
  const recordedAt = Math.max(...linesOf(text).map((line) => Date.parse(JSON.parse(line).metadata.creationTimestamp)));
  const shifted = text.replace(TIME, (time) =>
    Date.parse(time) < recordedAt - HOUR_MS
      ? time
      : new Date(Date.parse(time) + Date.now() - recordedAt - 1000).toISOString(),
  );

  const newUids = new Map();
  const restored = [];
  // The recording has every owner before the objects that it owns.
  for (const line of linesOf(shifted)) {
    const { metadata, ...rest } = JSON.parse(line.replace(/"uid":"([^"]*)"/g, (same, uid) => newUids.get(uid) ?? same));
    const { uid, resourceVersion, creationTimestamp, generation, managedFields, ...kept } = metadata;
    const object = { ...rest, metadata: kept };
    // The real CRDs of the control plane accept a node's revision only once the node is listed.
    const nodeStatuses = object.status?.nodeStatuses?.map(({ nodeName }) => ({ nodeName }));
    if (nodeStatuses) await admin.apply({ ...object, status: { nodeStatuses } });
    await admin.apply(object);
    // Poolwarden works out who paused a pool from its managedFields.
    await admin.patch(object, { metadata: { managedFields } });
    newUids.set(uid, `"uid":"${(await admin.get(object)).metadata.uid}"`);
    restored.push(object);
  }
  return restored;
}
