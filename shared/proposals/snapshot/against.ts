import { grouped } from '../../data.ts';
import { nameOf } from '../../openshift/meta.ts';
import { type SnapshotHeader, TOKEN } from '../../openshift/snapshot.ts';
import { remark } from '../../rollouts/remark.ts';
import type { FileEntry } from '../../rollouts/render/ignition-schema.ts';
import { listed } from '../../text.ts';
import { knownKindOf } from '../known-kinds.ts';
import { idOf, type Manifest, specOf } from '../manifest.ts';
import type { Present, Proposal } from '../present.ts';
import { concealIgnition, textsIn } from './ignition.ts';
import { LABELLED } from './item.ts';
import { concealAnnotations, concealSpec, isInSnapshots } from './objects.ts';
import { FIRST_TOKENS, fastHash, isSecret, type Place, RANDOM, slotOf, slowTokens, type Tokens } from './tokens.ts';

/** Hashes a proposal as the snapshot's objects were hashed. Otherwise each of its files would look changed. */
export function againstSnapshot(
  given: Proposal,
  present: Present,
  header: SnapshotHeader,
): { proposal: Proposal; present: Present } {
  const ofVersion = header.version === 1 ? FIRST_TOKENS : slowTokens(header.scrypt);
  const stored = [...present.objects.values()].filter(({ kind }) => kind === 'MachineConfig').flatMap(tokensIn);
  const bySlot = grouped(stored, ({ slot }) => slot);
  const sources = new Map(stored.filter(({ key }) => key === 'source').map(({ id, token }) => [id, token]));
  const inBase = new Map(given.base?.map((object) => [idOf(object), object]));

  /** The snapshot's tokens that may stand for this text. */
  function candidatesFor(text: string, place: Place): StoredToken[] {
    const ownSize = ofVersion.sizeOf(text);
    return (bySlot.get(slotOf(place)) ?? []).filter(({ size }) => !size || size === ownSize || isSecret(place));
  }

  const tokens: Tokens = {
    ...ofVersion,
    known: (id) => sources.get(id),
    // The slow hash is spared where no hash of the snapshot can match.
    idOf: (text, place) =>
      candidatesFor(text, place).some(({ isRandom }) => !isRandom)
        ? ofVersion.idOf(text, place)
        : fastHash(slotOf(place) + text),
  };

  function conceal(object: Manifest): Manifest {
    const { kind, metadata, content } = object;
    if (!isInSnapshots(kind) || !['modelled', 'source'].includes(knownKindOf(object)?.treatment ?? '')) return object;
    const own = tokensIn(present.objects.get(idOf(object)));
    const earlier = textsIn(specOf(inBase.get(idOf(object))).config);
    const doubtful = new Set<string>();
    // A random token cannot be compared. A text that the base has too is taken to be the cluster's.
    function idOfText(text: string, place: Place): string {
      const random = own.find(({ slot, isRandom }) => isRandom && slot === slotOf(place));
      if (random && earlier.some((each) => each.text === text && slotOf(each.place) === random.slot)) return random.id;
      const id = tokens.idOf(text, place);
      const candidates = candidatesFor(text, place);
      const maybeSame = candidates.filter(({ isRandom }) => isRandom);
      const likeliest = maybeSame.find((each) => each.id === random?.id) ?? maybeSame[0];
      if (!likeliest || candidates.some((each) => each.id === id)) return id;
      // A new id would forecast a change that nobody has seen. So the text gets the old one, and its cost is unknown.
      doubtful.add(likeliest.id);
      return likeliest.id;
    }
    const known = (id: string): string | undefined => (doubtful.has(id) ? undefined : sources.get(id));
    const spec = concealSpec(kind, content.spec, { ...tokens, idOf: idOfText, known });
    const annotations = concealAnnotations(kind, metadata.annotations, tokens);
    const labels = LABELLED.includes(kind) ? metadata.labels : {};
    return {
      ...object,
      metadata: { ...metadata, labels, annotations },
      content: { ...content, ...('spec' in content && { spec }) },
      hasUnknownSecret: doubtful.size > 0,
    };
  }

  const targets = present.pools.map(({ pool }) => pool.spec.configuration.name || nameOf(pool));
  const message = `This answer is from a snapshot. It holds only while the pools' targets are still ${listed(targets, 5)}.`;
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

interface StoredToken {
  token: string;
  key: string;
  slot: string;
  id: string;
  /** Undefined for a password hash and for the hash of a file. */
  size: string | undefined;
  isRandom: boolean;
}

function tokensIn(config: Manifest | undefined): StoredToken[] {
  return textsIn(specOf(config).config).map(({ text: token, place }) => {
    const [, id = token.replace(/^sha\d+-/, '').slice(0, 64), size] = TOKEN.exec(token) ?? [];
    return { token, key: place.key, slot: slotOf(place), id, size, isRandom: isSecret(place) || id.startsWith(RANDOM) };
  });
}
