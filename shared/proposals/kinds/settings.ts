import * as z from 'zod';
import { CLUSTER } from '../../openshift/core.ts';
import { intervalOf, profileNamed } from '../../openshift/latency.ts';
import { kindId, listOf, nameOf } from '../../openshift/meta.ts';
import { ROLE } from '../../openshift/pools.ts';
import { inRelease } from '../../openshift/release-table.ts';
import type { SourceConfig } from '../../rollouts/render/source-config.ts';
import { clip, listed } from '../../text.ts';
import { MAY_DECIDE_SETTINGS } from '../apply.ts';
import { type Consequence, changesFiles, describeEdit, estimated, noted, unknownBecause } from '../consequences.ts';
import { type Draft, everyPool, targetOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { changedKeys, isNodeConfig, lastAppliedOf, type Manifest, specOf } from '../manifest.ts';
import { changedFields, type FieldChange, IPSEC, PROXY_FILE, RESOLVER_FILE, valueAt } from './fields.ts';
import { filesIn, payloadOfOwner, settingsIn, textIn } from './generated-config.ts';
import { whyNotTrusted } from './trust.ts';

/** Judges an APIServer, a Proxy or a Network by its fields. Undefined if there are not two versions to compare. */
export function judgeSettings(edit: Edit, draft: Draft): Consequence[] | undefined {
  const { before, after } = edit;
  if (!before || !after || edit.name !== CLUSTER) return undefined;
  const unknown = (why: string): Consequence => unknownBecause(edit, everyPool(draft), why);
  const changes = changesOf(edit, before, after).map((change) => withExceptions(change, draft));
  const unlisted = changes.filter(({ cost }) => cost === 'unknown').map(({ path }) => clip(path, 100));
  const doubt = doubtAbout(edit, changes, draft);
  const consequences = [
    ...(unlisted.length > 0 ? [unknown(describeUnlisted(unlisted))] : []),
    ...(doubt ? [unknown(doubt)] : []),
    ...changes.flatMap((change) => costOf(change, edit, draft)),
  ];
  return consequences.length > 0 || changes.length === 0 ? consequences : [onHarmless(edit, changes)];
}

export function describeUnlisted(paths: string[]): string {
  return `Poolwarden does not know what this change of ${listed(paths, 3)} does to the nodes`;
}

export function onHarmless(edit: Edit, changes: Pick<FieldChange, 'path'>[]): Consequence {
  const paths = changes.map(({ path }) => clip(path, 100));
  return noted(edit, [], 'NoEffect', `${describeEdit(edit)} changes ${listed(paths, 3)}, which updates no node.`);
}

/** Against both the base and the cluster's object, as far as they were seen. */
function changesOf({ inBase }: Edit, before: Manifest, after: Manifest): FieldChange[] {
  const applied = lastAppliedOf(before);
  const declared = inBase?.content ?? (applied && { spec: applied.spec });
  // The cluster adds defaults, which no manifest gave and which stay. But a tool may also replace the whole object.
  const ofCluster = changedFields(kindId(after), before.content, after.content).flatMap((change): FieldChange[] => {
    const isOthers = declared && [declared, after.content].every((each) => !isSet(each, change.path));
    if (!isOthers || change.cost === 'harmless') return [change];
    const isDefault = change.cost === 'unknown' || change.path === 'spec.clusterNetwork';
    return isDefault && !isReplaced(after) ? [] : [{ ...change, cost: 'unknown' }];
  });
  const ofBase = inBase ? changedFields(kindId(after), inBase.content, after.content) : [];
  const ofMetadata = (['labels', 'annotations'] as const)
    .flatMap((field) => changedKeys(before.metadata[field], after.metadata[field]))
    .filter((key) => MAY_DECIDE_SETTINGS.test(key))
    .map((path): FieldChange => ({ path, was: undefined, is: undefined, cost: 'unknown' }));
  return [...ofCluster, ...ofBase.filter(({ path }) => !ofCluster.some((each) => each.path === path)), ...ofMetadata];
}

const isSet = (content: unknown, path: string): boolean => valueAt(content, path.split('.')) !== undefined;

function isReplaced({ isMerged, metadata }: Manifest): boolean {
  return isMerged === false || /Replace=true/i.test(metadata.annotations['argocd.argoproj.io/sync-options'] ?? '');
}

/** What depends on the rest of the cluster. */
function withExceptions(change: FieldChange, draft: Draft): FieldChange {
  const targets = [...draft.pools.values()].map((pool) => targetOf(pool, draft));
  const unless = (holds: boolean): FieldChange => (holds ? change : { ...change, cost: 'unknown' });
  const { path, was, cost } = change;
  // A snapshot shows only whether a URL is set.
  if (typeof cost === 'object' && /^(hidden|sha256):/.test(String(was))) return unless(false);
  if (path === 'spec.tlsSecurityProfile') return unless(targets.every((each) => inRelease(each, 'followsApiServer')));
  if (path === IPSEC) {
    const isSupplied = ({ metadata, spec }: SourceConfig): boolean =>
      spec.extensions.includes('ipsec') && ROLE in metadata.labels && metadata.ownerReferences.length === 0;
    return unless(
      targets.every((each) => inRelease(each, 'installsIpsec')) && ![...draft.configs.values()].some(isSupplied),
    );
  }
  if (path !== 'spec.clusterNetwork' || cost === 'unknown') return change;
  const proxies = [...draft.believed, ...draft.remaining].filter(({ kind }) => kind === 'Proxy');
  if (proxies.some(hasProxy)) return change;
  // A manifest may lack the URLs that the installer set.
  return { ...change, cost: proxies.some(({ origin }) => !origin) ? 'harmless' : 'unknown' };
}

const hasUrl = (proxy: Manifest | undefined): boolean => !!(specOf(proxy).httpProxy || specOf(proxy).httpsProxy);
const hasProxy = (proxy: Manifest | undefined): boolean => hasUrl(proxy) || !!specOf(proxy).noProxy;

function costOf({ path, cost, is }: FieldChange, edit: Edit, draft: Draft): Consequence[] {
  if (cost === 'harmless' || cost === 'unknown') return [];
  const { before, after } = edit;
  const changesUnits = [hasUrl, hasProxy].some((has) => has(before) !== has(after));
  if (cost === 'reboot' || (changesUnits && cost.files.includes(PROXY_FILE))) {
    const message = `${describeEdit(edit)} changes ${path}, which very likely reboots the nodes.`;
    return [estimated(edit, everyPool(draft), { cost: 'reboot' }, message)];
  }
  const doubt = path === 'spec.trustedCA.name' && whyNotTrusted(edit, String(is ?? ''), draft);
  if (doubt) return [doubt];
  const paths = [...draft.presentConfigs.values()].flatMap(filesIn).map((file) => file.path);
  const lacksResolver = paths.length > 0 && !paths.includes(RESOLVER_FILE);
  const files = cost.files.filter((file) => file !== RESOLVER_FILE || !lacksResolver);
  return changesFiles(edit, everyPool(draft), files, `changes ${path}`);
}

/** Why the edit may do more than its fields say. It continues a sentence. */
function doubtAbout({ kind, before, after }: Edit, changes: FieldChange[], draft: Draft): string | undefined {
  if (after && isReplaced(after) && before?.origin)
    return "it replaces the cluster's object, which may have more fields and which Poolwarden has not seen";
  if (changes.length === 0) return undefined;
  if (kind === 'APIServer' && hasSkippedProfile(draft))
    return 'any such edit makes the operator deliver the worker latency profile that it has skipped so far';
  if (kind === 'Proxy' && lacksClusterNetwork(draft))
    return 'any such edit may deliver an earlier change of clusterNetwork, which the nodes do not have in noProxy yet';
  return undefined;
}

/** Whether a KubeletConfig's generated config still has the frequency of an earlier profile. */
function hasSkippedProfile(draft: Draft): boolean {
  const frequencyIn = (config: SourceConfig | undefined): unknown => settingsIn(config)?.nodeStatusUpdateFrequency;
  const nodeConfig = draft.believed.find(isNodeConfig);
  const wanted = nodeConfig
    ? profileNamed(String(specOf(nodeConfig).workerLatencyProfile ?? ''))?.frequency
    : frequencyIn(draft.presentConfigs.get('97-worker-generated-kubelet'));
  const isStale = (config: SourceConfig): boolean => {
    const own = payloadOfOwner(config, draft)?.nodeStatusUpdateFrequency;
    const expected = own && own !== '0s' ? own : wanted;
    return intervalOf(String(frequencyIn(config) ?? '')) !== intervalOf(String(expected ?? ''));
  };
  return [...draft.presentConfigs.values()].some(
    (config) => /^99-worker-generated-kubelet/.test(nameOf(config)) && isStale(config),
  );
}

const networks = listOf(z.object({ cidr: z.string() }));

function lacksClusterNetwork({ believed, presentConfigs }: Draft): boolean {
  const cidrs = believed
    .filter(({ kind }) => kind === 'Network')
    .flatMap((network) => networks.safeParse(specOf(network).clusterNetwork).data ?? []);
  const text = textIn(presentConfigs.get('00-master'), PROXY_FILE) ?? '';
  return /^NO_PROXY=/m.test(text) && cidrs.some(({ cidr }) => !text.includes(cidr));
}
