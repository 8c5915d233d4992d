import { stringify } from 'smol-toml';
import * as z from 'zod';
import { distinct, grouped } from '../../data.ts';
import { listOf, section, text } from '../../openshift/meta.ts';
import { inRelease } from '../../openshift/release-table.ts';
import { REGISTRIES_CONF, SIGNATURE_POLICY } from '../../rollouts/policies.ts';
import type { RegistriesConf, Registry } from '../../rollouts/registries.ts';
import { clip } from '../../text.ts';
import { type Generation, type Release, SEARCH_REGISTRIES, sentences } from './generated-files.ts';

const names = listOf(z.string());
const entries = listOf(z.object({ source: z.string(), mirrors: names, mirrorSourcePolicy: text }));
/** The spec of any of the four kinds. Each has only its own part. */
export const registrySpec = section({
  imageDigestMirrors: entries,
  repositoryDigestMirrors: entries,
  imageTagMirrors: entries,
  registrySources: section({
    allowedRegistries: names,
    blockedRegistries: names,
    insecureRegistries: names,
    containerRuntimeSearchRegistries: names,
  }),
});

interface RegistryInputs {
  mirrorSets: z.output<typeof registrySpec>[];
  sources: z.output<typeof registrySpec>['registrySources'];
  /** The operator's own registries.conf. */
  template: RegistriesConf;
  /** The cluster's release image. Empty if it is not known. */
  releaseImage: string;
  /** The scopes for which an image policy asks for a signature. */
  signed: string[];
  release: Release;
}

/** The files of `99-<pool>-generated-registries`, which the operator makes from all mirror sets and from `image.config`. */
export function generateRegistries(inputs: RegistryInputs): Generation {
  const { mirrorSets, sources, template, releaseImage, signed } = inputs;
  const asRules = (list: z.output<typeof entries>, pull: MirrorRule['pull']): MirrorRule[] =>
    list.map(({ source, mirrors, mirrorSourcePolicy }) => ({
      source,
      mirrors,
      pull,
      neverContactsSource: mirrorSourcePolicy === 'NeverContactSource',
    }));
  const rules = mirrorSets.flatMap((spec) => [
    ...asRules([...spec.imageDigestMirrors, ...spec.repositoryDigestMirrors], 'digest-only'),
    ...asRules(spec.imageTagMirrors, 'tag-only'),
  ]);
  const refusals = whyRefused(rules, inputs);
  if (refusals.length > 0) return { files: {}, refusals };

  const {
    allowedRegistries: allowed,
    insecureRegistries: insecure,
    containerRuntimeSearchRegistries: searched,
  } = sources;
  const repository = releaseImage.replace(/@.*|:[^/]*$/, '');
  // The operator does not let the nodes lose the release image.
  const coversRelease = (scope: string): boolean => isInside(repository, scope);
  const mayBlockRelease = hasOpenMirror(repository, rules, sources.blockedRegistries);
  const blocked = sources.blockedRegistries.filter((scope) => mayBlockRelease || !coversRelease(scope));
  const scopes = [
    ...blocked.filter((scope) => scope !== repository).map((scope) => [scope, 'reject']),
    ...[...allowed, ...(blocked.some(coversRelease) ? [repository] : [])].map((scope) => [
      scope,
      'insecureAcceptAnything',
    ]),
    ...signed.map((scope) => [scope, 'sigstoreSigned']),
  ];
  const policy = {
    default: [{ type: allowed.length > 0 || blocked.join() === repository ? 'reject' : 'insecureAcceptAnything' }],
    transports: { docker: Object.fromEntries(scopes.map(([scope, type]) => [scope, [{ type }]])) },
  };
  const hasList = mirrorSets.length + blocked.length + insecure.length > 0;
  const files = {
    ...(hasList && { [REGISTRIES_CONF]: stringify({ ...template, registry: registryList(rules, blocked, insecure) }) }),
    ...(scopes.length > 0 && { [SIGNATURE_POLICY]: JSON.stringify(policy) }),
    ...(searched.length > 0 && { [SEARCH_REGISTRIES]: stringify({ 'unqualified-search-registries': searched }) }),
  };
  const doubt =
    blocked.length > 0 && !releaseImage
      ? 'a blocked registry may hold the release image, and Poolwarden could not read the ClusterVersion'
      : undefined;
  return { files, refusals, doubt };
}

function hasOpenMirror(repository: string, rules: MirrorRule[], blocked: string[]): boolean {
  const [closest] = rules
    .filter(({ source, pull }) => pull === 'digest-only' && isInside(repository, source))
    .map(({ source }) => source)
    .sort((a, b) => b.length - a.length);
  return rules
    .filter(({ source, pull }) => pull === 'digest-only' && source === closest)
    .flatMap(({ source, mirrors }) => mirrors.map((mirror) => mirror + repository.slice(source.length)))
    .some((place) => !blocked.some((scope) => isInside(place, scope)));
}

function whyRefused(rules: MirrorRule[], { sources, release }: RegistryInputs): string[] {
  const { allowedRegistries, blockedRegistries, insecureRegistries } = sources;
  const isBadScope = (scope: string): boolean => scope === '' || (scope.includes('*') && !/^\*\.[^*/@:]+$/.test(scope));
  const takesWildcards = inRelease(release, 'takesWildcardSources') !== false;
  const bad = [
    ...[...allowedRegistries, ...blockedRegistries, ...insecureRegistries].filter(isBadScope),
    ...rules
      .map(({ source }) => source)
      .filter((source) => (takesWildcards ? isBadScope(source) : source.includes('*'))),
    ...rules.flatMap(({ mirrors }) => mirrors).filter((mirror) => mirror.includes('*')),
  ];
  const closed = new Set(rules.filter((rule) => rule.neverContactsSource).map(({ source }) => source));
  const contested = distinct(
    rules.filter((rule) => !rule.neverContactsSource && closed.has(rule.source)).map(({ source }) => source),
  );
  return sentences(
    allowedRegistries.length > 0 &&
      blockedRegistries.length > 0 &&
      'image.config has both allowed and blocked registries. Keep only one of the lists.',
    ...contested.slice(0, 3).map(describeContested),
    ...bad
      .slice(0, 3)
      .map(
        (scope) =>
          `The name "${clip(scope, 200)}" is not valid here. A * may only begin a bare domain, as in *.example.com.`,
      ),
  );
}

/** One entry of a mirror set. */
interface MirrorRule {
  source: string;
  mirrors: string[];
  pull: 'digest-only' | 'tag-only';
  neverContactsSource: boolean;
}

/** Whether `scope` is `outer`, lies below it, or has a host that its wildcard covers. */
function isInside(scope: string, outer: string): boolean {
  if (scope === outer || scope.startsWith(`${outer}/`)) return true;
  const [host = ''] = scope.split(/[:/]/, 1);
  return outer.startsWith('*.') && host.endsWith(outer.slice(1));
}

const scopeOf = ({ prefix, location }: Registry): string => prefix || location;

/** The registries that the operator writes into registries.conf, in its order. */
function registryList(rules: MirrorRule[], blocked: string[], insecure: string[]): Registry[] {
  const registries = new Map<string, Registry>();
  const entryFor = (scope: string): Registry => {
    const [prefix, location] = scope.startsWith('*.') ? [scope, ''] : ['', scope];
    const blank = { prefix, location, blocked: false, insecure: false, 'mirror-by-digest-only': false, mirror: [] };
    if (!registries.has(scope)) registries.set(scope, blank);
    return registries.get(scope) ?? blank;
  };
  const real = rules.filter(({ source, mirrors }) => mirrors.some((mirror) => mirror !== source));
  for (const pull of ['digest-only', 'tag-only']) {
    const ofPull = real.filter((each) => each.pull === pull);
    const bySource = grouped(ofPull, ({ source }) => source);
    for (const source of [...bySource.keys()].sort()) {
      const own = bySource.get(source) ?? [];
      const entry = entryFor(source);
      const locations = joined(
        source,
        own.map(({ mirrors }) => mirrors),
      );
      entry.mirror.push(...locations.map((location) => ({ location, insecure: false, 'pull-from-mirror': pull })));
      entry.blocked ||= own.some(({ neverContactsSource }) => neverContactsSource);
    }
  }
  const lenders = [...registries.values()];
  const borrowers = distinct([...blocked, ...insecure])
    .map(entryFor)
    .filter((entry) => !lenders.includes(entry));
  const isIn = (scopes: string[], scope: string): boolean => scopes.some((outer) => isInside(scope, outer));
  for (const entry of registries.values()) {
    entry.blocked ||= isIn(blocked, scopeOf(entry));
    entry.insecure = isIn(insecure, scopeOf(entry));
    for (const mirror of entry.mirror) mirror.insecure = isIn(insecure, mirror.location);
  }
  for (const entry of borrowers) entry.mirror = borrowed(scopeOf(entry), lenders);
  return [...registries.values()];
}

/** A registry without mirrors gets those of the first source that it is inside, with the rest of its path added. */
function borrowed(scope: string, lenders: Registry[]): Registry['mirror'] {
  const lender = lenders.find((each) => isInside(scope, scopeOf(each)));
  if (!lender) return [];
  const rest = lender.prefix ? scope.replace(/^[^/]*/, '') : scope.slice(lender.location.length);
  return lender.mirror.map((mirror) => ({ ...mirror, location: mirror.location + rest }));
}

/** One order of mirrors that keeps the order of every list, as far as they agree. The source comes after each list. */
function joined(source: string, lists: string[][]): string[] {
  const before = new Map<string, Set<string>>();
  for (const list of lists) {
    const names = list.includes(source) ? list : [...list, source];
    for (const [index, name] of names.entries())
      before.set(name, new Set([...(before.get(name) ?? []), ...names.slice(Math.max(index - 1, 0), index)]));
  }
  const left = new Set([...before.keys()].sort());
  const order: string[] = [];
  const queue: string[] = [];
  const enqueue = (names: string[]): void => {
    for (const name of names) if (left.delete(name)) queue.push(name);
  };
  while (left.size + queue.length > 0) {
    enqueue([...left].filter((name) => [...(before.get(name) ?? [])].every((earlier) => order.includes(earlier))));
    if (queue.length === 0) enqueue([...left].slice(0, 1));
    order.push(...queue.splice(0, 1));
  }
  return order.at(-1) === source ? order.slice(0, -1) : order;
}

function describeContested(source: string): string {
  return (
    `The source ${clip(source, 200)} has NeverContactSource in only some of its entries. ` +
    'Give all of them the same mirrorSourcePolicy.'
  );
}
