import { gzipSync } from 'node:zlib';
import { decodeText } from '../../data.ts';
import { PoolwardenError } from '../../errors.ts';
import { isTree } from '../../json-tree.ts';
import { decodeContents, isBrokenGzip } from '../../openshift/data-url.ts';
import { isRedacted, KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { parseDocuments } from '../../yaml.ts';
import { hasPlainForm, plainForm } from '../generators/file-forms.ts';
import { usualKey } from '../render/ignition-keys.ts';
import { firstBadLine, whySourceIsInvalid } from '../render/syntax.ts';
import { hashed, hashOf, keepingOnly, wordsOf } from './hashes.ts';
import { concealSettings } from './kubelet.ts';

// Merging treats contents as opaque, and a node only asks whether they are equal. So each text is replaced by a token
// that is equal, and valid, exactly where the text was.

export const PULL_SECRET = '/var/lib/kubelet/config.json';
const READABLE = wordsOf('path name version compression filesystem device shouldExist shouldNotExist');
const KUBELET_DROP_INS = '/etc/openshift/kubelet.conf.d/';
const LATEST_MINOR = 5;

export interface Tokens {
  /** For the pull secret and password hashes, against which nobody may be able to test a guess. */
  forSecret(text: string, slot: string): string;
  /** The token that a snapshot already has for this id. It wins, so that another release of Poolwarden agrees with it. */
  known?(id: string): string | undefined;
}

/** `value` is an Ignition config of any version, or a part of one. */
export function concealIgnition(value: unknown, tokens: Tokens, key = '', path = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => concealIgnition(item, tokens, key, path));
  if (typeof value === 'string') return concealText(value, tokens, key, path);
  if (!isTree(value)) return value;
  const [, ownPath] = Object.entries(value).find(([name]) => usualKey(name) === 'path') ?? [];
  const entries = Object.entries(value).map(([name, field]) => {
    const usual = usualKey(name);
    // A redacted text must not look like one that can be compared.
    if (usual === 'contents' && isRedacted({ contents: field })) return [name, 'REDACTED'];
    if (!usual)
      return [`unknown-${hashOf(name).slice(0, 16)}`, field && hashed(JSON.stringify(keepingOnly(field, new Set())))];
    return [name, concealIgnition(field, tokens, usual, typeof ownPath === 'string' ? ownPath : path)];
  });
  return Object.fromEntries(entries);
}

function concealText(text: string, tokens: Tokens, key: string, path: string): string {
  if (text === '' || READABLE.has(key)) return text;
  if (key === 'passwordHash') return tokens.forSecret(text, key);
  const isSecret = path.endsWith(PULL_SECRET);
  const id = isSecret ? tokens.forSecret(text, key) : hashOf(`${path} ${text}`);
  if (key === 'hash') return (/^sha(256|512)-/.exec(text)?.[0] ?? '').concat(id.repeat(3)).slice(0, text.length);
  const token = `id=${id};size=${Buffer.byteLength(JSON.stringify(text)) - 2}`;
  if (key === 'contents') return unitToken(text, token);
  if (key === 'source' || key.endsWith('Proxy')) return tokens.known?.(id) ?? sourceToken(text, token, path);
  return hashed(text);
}

/** An invalid unit stays invalid, at the same line. */
function unitToken(text: string, token: string): string {
  const line = firstBadLine(text);
  return line === undefined ? `# ${token}` : `${'\n'.repeat(line - 1)}[${token}`;
}

function sourceToken(source: string, token: string, path: string): string {
  const fault = whySourceIsInvalid(source, LATEST_MINOR);
  if (!source.startsWith('data:') || fault?.includes('neither'))
    return `${fault ? 'invalid' : source.split(':', 1)[0]}://${token}`;
  if (fault) return fault.includes('base64') ? `data:;${token};base64,?` : `data:;${token}, `;
  const isGzip = !isBrokenGzip(source);
  const shown = Buffer.from(shownPartOf(source, isGzip ? 'gzip' : '', path) ?? '(hidden)');
  return `data:;${token};base64,${(isGzip ? gzipSync(shown) : shown).toString('base64')}`;
}

/** The few values that decide a cost, such as the mirrors in registries.conf. Comments and all else are left out. */
function shownPartOf(source: string, compression: string, path: string): string | undefined {
  const isKubelet = path === KUBELET_CONF || path.startsWith(KUBELET_DROP_INS);
  if (!isKubelet && !hasPlainForm(path)) return undefined;
  try {
    const text = decodeText(decodeContents(source, compression, path));
    if (!isKubelet) return plainForm(path, text);
    const settings = parseDocuments(text, path).find(isTree);
    return settings && plainForm(KUBELET_CONF, JSON.stringify(concealSettings(settings)));
  } catch (error) {
    if (error instanceof PoolwardenError) return undefined;
    throw error;
  }
}
