import { isTree } from '../../json-tree.ts';
import { nameOf } from '../../openshift/meta.ts';
import { TOKEN } from '../../openshift/snapshot.ts';
import { listed } from '../../text.ts';
import { knownKindOf } from '../proposal/known-kinds.ts';
import { idOf, type Manifest, specOf } from '../proposal/manifest.ts';
import type { Present, Proposal } from '../proposal/present.ts';
import { remark } from '../remark.ts';
import type { FileEntry } from '../render/ignition-schema.ts';
import { hashOf } from './hashes.ts';
import { concealIgnition, PULL_SECRET, type Tokens } from './ignition.ts';
import { LABELLED } from './item.ts';
import { concealAnnotations, concealSpec, isInSnapshots } from './objects.ts';

/** Hashes a proposal as the snapshot's objects were hashed. Otherwise each of its files would look changed. */
export function againstSnapshot(given: Proposal, present: Present): { proposal: Proposal; present: Present } {
  const texts = [...present.objects.values()]
    .filter(({ kind }) => kind === 'MachineConfig')
    .flatMap((config) => textsIn(specOf(config).config));
  const sources = new Map(texts.flatMap(({ key, text }) => (key === 'source' ? [[TOKEN.exec(text)?.[1], text]] : [])));
  const known = (id: string): string | undefined => sources.get(id);
  const slotsInUse = new Set(texts.filter(isSecret).map(({ key }) => key));
  const inBase = new Map(given.base?.map((object) => [idOf(object), object]));

  function conceal(object: Manifest): Manifest {
    const { kind, metadata, content } = object;
    if (!isInSnapshots(kind) || !['modelled', 'source'].includes(knownKindOf(object)?.treatment ?? '')) return object;
    // A secret has a random token, so it cannot be compared. One that the base has too is taken to be the cluster's.
    const secretsOf = (config: Manifest | undefined): Text[] => textsIn(specOf(config).config).filter(isSecret);
    const [stored, earlier] = [present.objects, inBase].map((side) => secretsOf(side.get(idOf(object))));
    let hasUnknownSecret = false;
    const forSecret = (text: string, slot: string): string => {
      const own = stored?.find(({ key }) => key === slot.toLowerCase())?.text;
      if (own && earlier?.some((each) => each.text === text))
        return TOKEN.exec(own)?.[1] ?? own.replace(/^sha\d+-/, '').slice(0, 64);
      hasUnknownSecret ||= slotsInUse.has(slot.toLowerCase());
      return hashOf(text);
    };
    const spec = concealSpec(kind, content.spec, { known, forSecret });
    const annotations = concealAnnotations(kind, metadata.annotations);
    const labels = LABELLED.includes(kind) ? metadata.labels : {};
    return {
      ...object,
      metadata: { ...metadata, labels, annotations },
      content: { ...content, ...('spec' in content && { spec }) },
      hasUnknownSecret,
    };
  }

  const targets = present.pools.map(({ pool }) => pool.spec.configuration.name || nameOf(pool));
  const message = `This answer is from a snapshot. It holds only while the pools' targets are still ${listed(targets, 5)}.`;
  const tokens: Tokens = { known, forSecret: hashOf };
  return {
    proposal: {
      ...given,
      objects: given.objects.map(conceal),
      base: given.base?.map(conceal),
      remarks: [...given.remarks, remark('note', { kind: '', name: '' }, 'FromSnapshot', message)],
    },
    present: { ...present, asStored: (file) => concealIgnition(file, tokens) as FileEntry },
  };
}

interface Text {
  /** In lower case. */
  key: string;
  /** Of the file that it belongs to. */
  path: string;
  text: string;
}

function isSecret({ key, path, text }: Text): boolean {
  return text !== '' && (key === 'passwordhash' || (path.endsWith(PULL_SECRET) && ['source', 'hash'].includes(key)));
}

function textsIn(value: unknown, key = '', path = ''): Text[] {
  if (typeof value === 'string') return [{ key, path, text: value }];
  if (Array.isArray(value)) return value.flatMap((item) => textsIn(item, key, path));
  if (!isTree(value)) return [];
  const entries = Object.entries(value).map(([name, field]) => [name.toLowerCase(), field] as const);
  const own = String(entries.find(([name]) => name === 'path')?.[1] ?? path);
  return entries.flatMap(([name, field]) => textsIn(field, name, own));
}
