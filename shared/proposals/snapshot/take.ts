import type { ObjectSource, Query } from '../../cluster/object-source.ts';
import { Reader } from '../../cluster/reader.ts';
import { isTree, type Tree } from '../../data.ts';
import { ifKnown, orUnknown, Unknown } from '../../errors.ts';
import { AdmissionBindings, AdmissionPolicies } from '../../openshift/admission.ts';
import { Nodes, Pods } from '../../openshift/core.ts';
import { allowsNoDisruption, DisruptionBudgets } from '../../openshift/disruption-budgets.ts';
import { OsBuilds } from '../../openshift/layering.ts';
import { generatorOf, MachineConfigs } from '../../openshift/machine-configs.ts';
import { type Kind, kindId, type Resource, resourceName } from '../../openshift/meta.ts';
import { Pools, ROLE } from '../../openshift/pools.ts';
import { type Scrypt, SNAPSHOT, SNAPSHOT_VERSION } from '../../openshift/snapshot.ts';
import { OPERATOR_PODS } from '../../pools/outlook/read-pods.ts';
import { GUARD } from '../../pools/read-guard.ts';
import { noPoolIn } from '../../pools/read-pools.ts';
import { KNOWN_KINDS } from '../known-kinds.ts';
import { readNeededConfigs } from '../report/read-present.ts';
import { textsIn } from './ignition.ts';
import { isInSnapshots, snapshotItem, type WholeObject, wholeObject } from './objects.ts';
import {
  fastHash,
  isSecret,
  type Place,
  randomHash,
  scryptFor,
  slotOf,
  slowTokens,
  type Tokens,
  tokensFrom,
} from './tokens.ts';

/** The kinds that are listed whole. */
export const SNAPSHOT_KINDS: Kind[] = [...KNOWN_KINDS.filter(({ kind }) => isInSnapshots(kind)), OsBuilds];

const whole = (resource: Resource): Kind<WholeObject> => {
  const { apiVersion, olderApiVersion, kind, plural, namespaced } = resource;
  return {
    apiVersion,
    olderApiVersion,
    kind,
    plural,
    namespaced,
    schema: wholeObject,
    pageSize: kind === Nodes.kind ? 100 : undefined,
  };
};

/** All that `what-if` and `pools` read, without the contents of files. `refused` names the kinds that could not be read. */
export async function readSnapshot(
  source: ObjectSource,
  chooseScrypt = scryptFor,
): Promise<{ snapshot: Tree; refused: string[] }> {
  const reader = new Reader(source, { isCommand: true, listsWhole: true });
  if ((await reader.list(Pools, { ifUncollected: 'none' })).length === 0) throw noPoolIn(source);
  const takenAt = new Date().toISOString();
  const isLive = source.source === 'cluster';

  const list = (kind: Kind<WholeObject>): Promise<WholeObject[]> =>
    isLive && kind.kind === MachineConfigs.kind
      ? readNeededConfigs(source, reader, kind, { objects: [], base: [], deletions: [], remarks: [] })
      : source.list(kind);
  const guard = async (kind: Kind<WholeObject>): Promise<WholeObject[]> =>
    [await source.get(kind, GUARD)].filter((each) => each !== undefined);
  const reads: [Resource, (kind: Kind<WholeObject>) => Promise<WholeObject[]>][] = [
    ...SNAPSHOT_KINDS.map((kind): (typeof reads)[number] => [kind, list]),
    [DisruptionBudgets, (kind) => source.list(kind)],
    [Pods, (kind) => readPodsThatMatter(source, kind)],
    [AdmissionPolicies, guard],
    [AdmissionBindings, guard],
  ];
  const parts = await Promise.all(
    reads.map(async ([resource, read]) => {
      const found = await orUnknown(() => read(whole(resource)));
      if (found instanceof Unknown && found.gap.reason === 'BadData') throw found.gap;
      return { resource, objects: ifKnown(found) };
    }),
  );
  const complete = parts
    .filter(({ resource, objects }) => objects && source.covers(resource))
    .map(({ resource: { apiVersion, kind } }) => ({ apiVersion, kind }));
  const header = { ...SNAPSHOT, version: SNAPSHOT_VERSION, takenAt, takenFrom: isLive ? 'cluster' : 'files', complete };
  const all = parts.flatMap(({ resource, objects = [] }) => objects.map((object) => ({ resource, object })));
  return {
    snapshot: { ...header, ...concealAll(all, chooseScrypt) },
    refused: parts.filter(({ objects }) => !objects).map(({ resource }) => resourceName(resource)),
  };
}

/** The operator's own pod, and those that a spent disruption budget covers. */
async function readPodsThatMatter(source: ObjectSource, kind: Kind<WholeObject>): Promise<WholeObject[]> {
  const budgets = await orUnknown(() => source.list(DisruptionBudgets));
  const spent = (ifKnown(budgets) ?? []).filter(allowsNoDisruption);
  const queries: Query[] = [
    OPERATOR_PODS,
    ...spent.map(({ metadata, spec }) => ({ namespace: metadata.namespace, selector: spec.selector ?? undefined })),
  ];
  const pods = (await Promise.all(queries.map((query) => source.list(kind, query)))).flat();
  return [...new Map(pods.map((pod) => [`${pod.metadata.namespace}/${pod.metadata.name}`, pod])).values()];
}

interface Found {
  resource: Resource;
  object: WholeObject;
}

/** No proposal is compared with the hidden texts of these kinds. They are many, or may hold a proxy's password. */
const NEVER_COMPARED = [...[Nodes, Pods].map(kindId), 'Proxy.config.openshift.io'];

/** A snapshot's items, and how they were hashed. `chooseScrypt` is told how many texts and credentials get the slow hash. */
function concealAll(all: Found[], chooseScrypt: typeof scryptFor): { scrypt: Scrypt; items: Tree[] } {
  const random = tokensFrom(randomHash());
  const isOperators = operatorsTextsIn(all);

  function itemsWith(hashed: Tokens): Tree[] {
    const tokens: Tokens = {
      ...hashed,
      idOf: (text, place) => (isSecret(place) || isOperators(text, place) ? random : hashed).idOf(text, place),
    };
    return all.map(({ resource, object }) =>
      snapshotItem(resource, object, NEVER_COMPARED.includes(kindId(resource)) ? random : tokens),
    );
  }

  // The first pass only counts the texts.
  const [texts, credentials] = [new Set<string>(), new Set<string>()];
  const countingIn = (seen: Set<string>) => (text: string) => {
    seen.add(text);
    return fastHash(text);
  };
  itemsWith(tokensFrom(countingIn(texts), countingIn(credentials)));
  const scrypt = chooseScrypt(texts.size, credentials.size);
  return { scrypt, items: itemsWith(slowTokens(scrypt)) };
}

/**
 * The operator's own files come from public templates, so a password is all that a guesser would have to find. A file
 * counts as the operator's in rendered configs too, also in its earlier versions, unless a person's config has that text.
 */
function operatorsTextsIn(all: Found[]): (text: string, place: Place) => boolean {
  const configs = all.filter(({ resource }) => resource.kind === 'MachineConfig').map(({ object }) => object);
  const textsOf = ({ spec }: WholeObject): ReturnType<typeof textsIn> => textsIn(isTree(spec) && spec.config);
  // A rendered config is generated too, but has no role.
  const templates = configs.filter((config) => generatorOf(config) && ROLE in config.metadata.labels);
  const slots = new Set(templates.flatMap(textsOf).map(({ place }) => slotOf(place)));
  const ofPeople = configs.filter((config) => !generatorOf(config)).flatMap(textsOf);
  const written = new Set(ofPeople.map(({ text, place }) => slotOf(place) + text));
  return (text, place) => slots.has(slotOf(place)) && !written.has(slotOf(place) + text);
}
