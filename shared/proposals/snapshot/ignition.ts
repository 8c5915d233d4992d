import { gzipSync } from 'node:zlib';
import { decodeText, isTree, type Tree } from '../../data.ts';
import { PoolwardenError } from '../../errors.ts';
import { decodeContents, isBrokenGzip, isRedacted, KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { firstBadLine, whySourceIsInvalid } from '../../rollouts/render/ignition-faults.ts';
import { usualKey } from '../../rollouts/render/ignition-schema.ts';
import { parseDocuments } from '../../yaml.ts';
import { hasPlainForm, plainForm } from '../generators/generated-files.ts';
import { isKubeletSetting } from '../generators/kubelet.ts';
import { keepingOnly, mapFields, type Place, type Tokens, wordsOf } from './tokens.ts';

// Merging treats contents as opaque, and a node only asks whether they are equal. So each text is replaced by a token
// that is equal, and valid, exactly where the text was.

const READABLE = wordsOf('path name version compression filesystem device');
const KERNEL_ARGUMENTS = wordsOf('shouldExist shouldNotExist');
const KUBELET_DROP_INS = '/etc/openshift/kubelet.conf.d/';
const LATEST_MINOR = 5;

const TOP: Place = { key: '', path: '', names: '' };

/** `value` is an Ignition config of any version, or a part of one. */
export function concealIgnition(value: unknown, tokens: Tokens, place = TOP): unknown {
  if (Array.isArray(value)) return value.map((item) => concealIgnition(item, tokens, place));
  if (typeof value === 'string') return concealText(value, tokens, place);
  if (!isTree(value)) return value;
  const inside = placeInside(value, place);
  const entries = Object.entries(value).map(([name, field]) => {
    const key = usualKey(name);
    // A redacted text must not look like one that can be compared.
    if (key === 'contents' && isRedacted({ contents: field })) return [name, 'REDACTED'];
    if (key) return [name, concealIgnition(field, tokens, { ...inside, key })];
    const hidden = field && tokens.hide(JSON.stringify(keepingOnly(field, new Set(), tokens.hide)));
    return [`unknown-${tokens.hide(name).slice(-64, -48)}`, hidden];
  });
  return Object.fromEntries(entries);
}

/** The texts of an Ignition config that get an id. In a concealed config, these are their tokens. */
export function textsIn(value: unknown, place = TOP): { text: string; place: Place }[] {
  if (typeof value === 'string') return value && getsId(place.key) ? [{ text: value, place }] : [];
  if (Array.isArray(value)) return value.flatMap((item) => textsIn(item, place));
  if (!isTree(value)) return [];
  const inside = placeInside(value, place);
  return Object.entries(value).flatMap(([name, field]) => textsIn(field, { ...inside, key: usualKey(name) ?? '' }));
}

function placeInside(entry: Tree, { key, path, names }: Place): Place {
  const [ownPath, ownName] = ['path', 'name'].map(
    (wanted) => Object.entries(entry).find(([name]) => usualKey(name) === wanted)?.[1],
  );
  return {
    key,
    path: typeof ownPath === 'string' ? ownPath : path,
    names: typeof ownName === 'string' ? `${names}/${ownName}` : names,
  };
}

function getsId(key: string): boolean {
  return ['passwordHash', 'hash', 'contents', 'source'].includes(key) || key.endsWith('Proxy');
}

function concealText(text: string, tokens: Tokens, place: Place): string {
  const { key, path } = place;
  if (text === '' || READABLE.has(key)) return text;
  if (KERNEL_ARGUMENTS.has(key)) return tokens.hideCredentials(text);
  if (!getsId(key)) return tokens.hide(text);
  const id = tokens.idOf(text, place);
  if (key === 'passwordHash') return id;
  if (key === 'hash') return (/^sha(256|512)-/.exec(text)?.[0] ?? '').concat(id.repeat(3)).slice(0, text.length);
  const token = `id=${id};${tokens.sizeOf(text)}`;
  return key === 'contents' ? unitToken(text, token) : (tokens.known?.(id) ?? sourceToken(text, token, path, tokens));
}

/** An invalid unit stays invalid, at the same line. */
function unitToken(text: string, token: string): string {
  const line = firstBadLine(text);
  return line === undefined ? `# ${token}` : `${'\n'.repeat(line - 1)}[${token}`;
}

function sourceToken(source: string, token: string, path: string, tokens: Tokens): string {
  const fault = whySourceIsInvalid(source, LATEST_MINOR);
  if (!source.startsWith('data:') || fault?.includes('neither'))
    return `${fault ? 'invalid' : source.split(':', 1)[0]}://${token}`;
  if (fault) return fault.includes('base64') ? `data:;${token};base64,?` : `data:;${token}, `;
  const isGzip = !isBrokenGzip(source);
  const shown = Buffer.from(shownPartOf(source, isGzip ? 'gzip' : '', path, tokens) ?? '(hidden)');
  return `data:;${token};base64,${(isGzip ? gzipSync(shown) : shown).toString('base64')}`;
}

/** The few values that decide a cost, such as the mirrors in registries.conf. Comments and all else are left out. */
function shownPartOf(source: string, compression: string, path: string, tokens: Tokens): string | undefined {
  const isKubelet = path === KUBELET_CONF || path.startsWith(KUBELET_DROP_INS);
  if (!isKubelet && !hasPlainForm(path)) return undefined;
  try {
    const text = decodeText(decodeContents(source, compression, path));
    if (!isKubelet) return plainForm(path, text);
    const settings = parseDocuments(text, path).find(isTree);
    return settings && plainForm(KUBELET_CONF, JSON.stringify(concealSettings(settings, tokens)));
  } catch (error) {
    if (error instanceof PoolwardenError) return undefined;
    throw error;
  }
}

const NESTED = wordsOf(
  'mode clientCAFile cacheTTL cacheAuthorizedTTL cacheUnauthorizedTTL swapBehavior format flushFrequency infoBufferSize',
  'maxContainerRestartPeriod key value effect limits.*',
);

/** Kubelet settings may be shown. The exceptions are the two that can hold credentials, and those that are not known. */
export function concealSettings(settings: Tree, { hide }: Tokens): Tree {
  return mapFields(settings, (name, value) => {
    if (!isKubeletSetting(name) || /^staticPodURL/i.test(name)) return keepingOnly(value, new Set(), hide);
    const isMapOfQuantities = /^(eviction|\w+Reserved$|\w+PolicyOptions$)/i.test(name) && isTree(value);
    if (isMapOfQuantities)
      return mapFields(value, (_, each) =>
        /^([\d.]+[\w%.]{0,8}|true|false)$/.test(String(each)) ? each : hide(String(each)),
      );
    return keepingOnly(value, new Set([...NESTED, name]), hide, name);
  });
}
