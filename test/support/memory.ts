import { WantedKinds } from '../../cli/files/wanted-kinds.ts';
import { ruleReads } from '../../functions/index.ts';
import { systemClock } from '../../shared/clock.ts';
import { FileReader } from '../../shared/cluster/file-reader.ts';
import { Engine } from '../../shared/engine/engine.ts';
import { MODE, Settings } from '../../shared/settings.ts';

export const kindsOfRules = new WantedKinds(ruleReads, new Settings({}));

const silent = { info() {}, warn() {}, error() {} };

/** Applies a JSON merge patch to a copy: null removes a field, and a list is replaced whole. */
export function merge(target, patch) {
  if (patch === null || typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const merged = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else merged[key] = merge(merged[key], value);
  }
  return merged;
}

function replaceAt(object, { path, value }) {
  const copy = structuredClone(object);
  const keys = path.split('/').slice(1);
  keys.slice(0, -1).reduce((parent, key) => parent[key], copy)[keys.at(-1)] = value;
  return copy;
}

export const patched = (object, patch) =>
  Array.isArray(patch) ? patch.reduce(replaceAt, object) : merge(object, patch);

const isTarget = (object, write) =>
  object.apiVersion === write.apiVersion && object.kind === write.kind && object.metadata.name === write.name;

/** As on a real API server, whoever changes a pool's pause becomes the manager of that field. */
export function withManager(object, patch) {
  if (patch.spec?.paused === undefined || !object.metadata.managedFields) return object;
  return merge(object, {
    metadata: { managedFields: [{ manager: 'poolwarden', fieldsV1: { 'f:spec': { 'f:paused': {} } } }] },
  });
}

/** The objects after a report's writes. */
export function afterWrites(objects, writes) {
  // If an object is listed twice, the later copy counts.
  const latest = new Map(
    objects.map((object) => [`${object.kind}/${object.metadata.namespace}/${object.metadata.name}`, object]),
  );
  return writes.reduce(
    (all, write) => {
      if (write.verb === 'create') return all.concat(write.object);
      if (write.verb === 'delete') return all.filter((object) => !isTarget(object, write));
      return all.map((object) =>
        isTarget(object, write) ? withManager(patched(object, write.patch), write.patch) : object,
      );
    },
    [...latest.values()],
  );
}

/** Reads the objects as if they were all that a cluster has. */
export function clusterOf(objects) {
  const reader = new FileReader();
  for (const object of objects) reader.add({ origin: 'the table', object });
  return Object.assign(reader, { source: 'cluster', covers: () => true, coversAnywhere: () => true });
}

/** A dry run with no API server. It plans `key`, or every key of the rule if none is given. */
export async function planWith(objects, rule, key, env = {}) {
  const settings = new Settings(env);
  const runtime = { objects, settings, log: silent, clock: systemClock, mode: settings.get(MODE), skippedRules: [] };
  return (await new Engine(runtime, [{ rule }]).runByHand({ name: key, dryRun: true })).results;
}

/** The objects as a stand-in sees them. */
export function viewOf(objects) {
  const list = async (type) =>
    objects.filter(({ apiVersion, kind }) => apiVersion === type.apiVersion && kind === type.kind);
  const get = async ({ metadata: { name, namespace }, ...type }) =>
    (await list(type)).find(({ metadata }) => metadata.name === name && metadata.namespace === namespace);
  return { list, get };
}
