import { distance } from 'fastest-levenshtein';
import { decodeText } from '../../shared/data.ts';
import type { ReadGrant } from '../../shared/engine/access.ts';
import { groupOf, kindId, type Resource } from '../../shared/openshift/meta.ts';
import type { Settings } from '../../shared/settings.ts';
import { clip } from '../../shared/text.ts';
import { HEAD_BYTES } from './chunks.ts';

/** Which objects are worth taking from files. It follows from what the rules or a command declare that they read. */
export class WantedKinds {
  private readonly reads: ReadGrant[];
  private readonly settings: Settings;
  private readonly kinds: Map<string, Resource>;

  constructor(reads: ReadGrant[], settings: Settings) {
    this.reads = reads;
    this.settings = settings;
    this.kinds = new Map(reads.map(({ resource }) => [kindId(resource), resource]));
  }

  all(): Resource[] {
    return [...this.kinds.values()];
  }

  find(type: { apiVersion: string; kind: string }): Resource | undefined {
    return this.kinds.get(kindId(type));
  }

  /** For an object that lacks its `apiVersion`. */
  hasKindNamed(name: string): boolean {
    return this.all().some(({ kind }) => kind === name);
  }

  clusterScoped(): Resource[] {
    return this.all().filter(({ namespaced }) => !namespaced);
  }

  inNamespace(name: string): Resource[] {
    const reaches = ({ namespace, mattersIn }: ReadGrant): boolean => {
      if (namespace === undefined) return mattersIn?.(name) ?? true;
      return name === (typeof namespace === 'string' ? namespace : this.settings.get(namespace));
    };
    // Two rules may read one kind through different schemas, and it is still one kind here.
    const reached = this.reads.filter(reaches).map(({ resource }) => kindId(resource));
    return this.all().filter((resource) => resource.namespaced && reached.includes(kindId(resource)));
  }
}

const MAX_NAME_BYTES = 100;

/** For a file that is skipped because of its name. A page of prose with an example in it does not count. */
export function beginsLikeManifest(head: Uint8Array): boolean {
  const lines = decodeText(head.subarray(0, HEAD_BYTES)).split('\n');
  const content = lines.filter((line) => !/^\s*(#|---|$)/.test(line)).join('\n');
  return /^[\s[{-]*"?(apiVersion|kind|metadata)"?\s*:/.test(content) && /\b(apiVersion|kind)"?\s*:/.test(content);
}

/**
 * For a document of no wanted kind, says what looks like a typing error in it. The text continues a sentence that
 * begins with "it". Undefined if the document does not resemble a wanted kind.
 */
export function whyNotRead(document: Record<string, unknown>, wanted: WantedKinds): string | undefined {
  const { apiVersion, kind } = document;
  if (typeof kind !== 'string' || kind === '') {
    const looksLikeObject = 'metadata' in document && ('apiVersion' in document || 'spec' in document);
    return looksLikeObject ? 'has no kind' : undefined;
  }
  const type = { apiVersion: clip(String(apiVersion ?? ''), MAX_NAME_BYTES), kind: clip(kind, MAX_NAME_BYTES) };
  const group = groupOf(type.apiVersion);
  const meant = wanted
    .all()
    .find(
      (resource) =>
        distance(resource.kind.toLowerCase(), type.kind.toLowerCase()) <= 1 &&
        (group === '' || distance(groupOf(resource.apiVersion), group) <= 2),
    );
  return (
    meant &&
    `has the kind ${type.kind} and ${type.apiVersion ? `the apiVersion ${type.apiVersion}` : 'no apiVersion'}. ` +
      `If you meant a ${meant.kind} of ${meant.apiVersion}, correct the file`
  );
}

/** Continues a sentence that begins with the file. `why` comes from `whyNotRead`. */
export function describeLookAlike(why: string): string {
  return `has a document that looks like a manifest. The document was skipped, because it ${why}.`;
}

/** The wanted kind that a document names in another spelling, such as `machineconfigpool`. `oc` refuses that too. */
export function misspeltKind(apiVersion: string, kind: string, wanted: WantedKinds): Resource | undefined {
  const letters = kind.normalize('NFKC').replace(/\W/g, '').toLowerCase();
  return wanted.all().find((resource) => resource.apiVersion === apiVersion && resource.kind.toLowerCase() === letters);
}
