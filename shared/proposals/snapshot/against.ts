import { grouped } from '../../data.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { type SnapshotHeader, TOKEN } from '../../openshift/snapshot.ts';
import { COSTS, costOf } from '../../rollouts/forecast.ts';
import { isBlocker, remark, withoutRepeats } from '../../rollouts/remark.ts';
import type { FileEntry } from '../../rollouts/render/ignition-schema.ts';
import { operatorOf, render } from '../../rollouts/render/render.ts';
import { type SourceConfig, sourceConfig } from '../../rollouts/render/source-config.ts';
import { listed } from '../../text.ts';
import { isUnchanged } from '../apply.ts';
import { type Edit, editsOf } from '../edits.ts';
import { judge } from '../judge.ts';
import type { PoolOutcome } from '../judge-pool.ts';
import { isWorkedOut } from '../known-kinds.ts';
import { idOf, type Manifest, specOf, titleOf } from '../manifest.ts';
import type { Present, Proposal } from '../present.ts';
import { concealIgnition, textsIn } from './ignition.ts';
import { concealAnnotations, concealSpec, isInSnapshots, LABELLED } from './objects.ts';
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
    if (!isInSnapshots(kind) || !isWorkedOut(object)) return object;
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
    present: {
      ...present,
      objects: new Map([...present.objects].map(([id, object]) => [id, withProxyOf(inBase.get(id), object)])),
      asStored: (file) => concealIgnition(file, tokens) as FileEntry,
      asHidden: tokens.hide,
      mayBeOld: true,
    },
  };
}

/** The texts of a snapshot's Proxy cannot be compared, so those of the base are taken to be the cluster's. */
function withProxyOf(inBase: Manifest | undefined, stored: Manifest): Manifest {
  if (stored.kind !== 'Proxy' || !inBase) return stored;
  return { ...stored, metadata: inBase.metadata, content: { spec: { ...specOf(stored), ...specOf(inBase) } } };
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

type Judgement = ReturnType<typeof judge>;

/** What these would have done to the cluster cannot be worked out by rendering, because they move nodes or build images. */
const NOT_REPLAYED = ['MachineConfigPool', 'MachineOSConfig'];

/**
 * A snapshot may be older than the base. Where the two disagree about an object that the proposal changes, nobody knows
 * which of them the cluster has now. So the proposal is judged against both, and each pool gets the worse answer.
 */
export function judgeAgainstBoth(proposal: Proposal, present: Present): Judgement {
  const ofSnapshot = judge(proposal, present);
  const undoing = undoingOf(proposal);
  const disputed = editsOf(undoing, present);
  if (disputed.length === 0) return ofSnapshot;

  const ofBase = judge(proposal, withBaseApplied(undoing, disputed, present));
  const titles = listed(disputed.flatMap(({ before, after }) => after ?? before ?? []).map(titleOf), 5);
  const disagree = `The snapshot and the base disagree about ${titles}, so the snapshot may be older than the base.`;
  const unknown = disputed
    .filter(({ kind }) => NOT_REPLAYED.includes(kind))
    .map(({ kind, name }) =>
      remark(
        'note',
        { kind, name },
        'UnknownCost',
        `The cost of the change to ${kind} ${name} is unknown until you take a new snapshot.`,
      ),
    );
  const note = remark(
    'note',
    { kind: '', name: '' },
    'FromSnapshot',
    `${disagree} Each pool has the worse of the two answers.`,
  );
  const remarks = withoutRepeats([...ofSnapshot.consequences, ...ofBase.consequences, note, ...unknown]);
  return {
    ...ofSnapshot,
    pools: ofSnapshot.pools.map((outcome) => {
      const other = ofBase.pools.find(({ pool }) => nameOf(pool) === nameOf(outcome.pool)) ?? outcome;
      const worse = rankOf(other) < rankOf(outcome) ? other : outcome;
      return { ...worse, exact: outcome.exact && other.exact && unknown.length === 0 };
    }),
    consequences: remarks.map((each) => ({ pools: [], ...each })),
  };
}

/** The lower, the worse. */
function rankOf({ remarks, change, remaining }: PoolOutcome): number {
  if (remarks.some(isBlocker)) return COSTS.indexOf('fails');
  const forecast = (remaining ?? change)?.forecast;
  return forecast ? COSTS.indexOf(costOf(forecast)) : COSTS.length;
}

/** The proposal that leads back to the base. It has only the objects that differ between the two. */
function undoingOf({ objects, base, deletions }: Proposal): Proposal {
  const deleted = new Set(deletions.map(idOf));
  const kept = objects.filter((object) => !deleted.has(idOf(object)));
  const onlyIn = (these: Manifest[], others: Manifest[]): Manifest[] => {
    const byId = new Map(others.map((object) => [idOf(object), object]));
    return these.filter((object) => {
      const other = byId.get(idOf(object));
      return isWorkedOut(object) && !(other && isUnchanged(withoutPace(other), withoutPace(object)));
    });
  };
  const earlier = onlyIn(base ?? [], kept);
  const isInBase = (object: Manifest): boolean => earlier.some((each) => idOf(each) === idOf(object));
  const later = base ? onlyIn(kept, base).filter((object) => isInBase(object) || !alwaysExists(object)) : [];
  return { objects: earlier, base: later, deletions: [], remarks: [] };
}

/** How many nodes update at once changes no cost. */
function withoutPace(object: Manifest): Manifest {
  const { maxUnavailable: _pace, ...spec } = specOf(object);
  return { ...object, content: { ...object.content, spec } };
}

/** A base that lacks one of OpenShift's own objects does not say that the cluster lacks it. */
function alwaysExists(object: Manifest): boolean {
  return (object.kind === 'MachineConfigPool' ? ['master', 'worker'] : ['cluster', 'version']).includes(nameOf(object));
}

/** The cluster once it has the base's version of each disputed object, and the operator has rendered them. */
function withBaseApplied(undoing: Proposal, disputed: Edit[], present: Present): Present {
  const objects = new Map(present.objects);
  for (const { before, after } of disputed.filter(({ kind }) => !NOT_REPLAYED.includes(kind))) {
    if (before) objects.delete(idOf(before));
    if (after) objects.set(idOf(after), { ...after, origin: undefined });
  }
  const outcomes = judge(undoing, present).pools;
  const pools = present.pools.map((today) => {
    const outcome = outcomes.find(({ pool }) => nameOf(pool) === nameOf(today.pool));
    const { name } = today.pool.spec.configuration;
    const stored = present.objects.get(idOf(asManifest(sourceConfig.parse({ metadata: { name } }))));
    // A pool whose target stays as it is no longer matches its sources, so an answer that rests on them is not exact.
    if (!outcome?.exact || !stored || outcome.remarks.some(isBlocker)) return today;

    const { before, after } = outcome.sources;
    const target = sourceConfig.parse({ ...stored.content, metadata: stored.metadata });
    const rendered = { ...target, spec: render(after, operatorOf(target, before)).spec };
    for (const config of [...after, rendered].map(asManifest)) objects.set(idOf(config), config);
    const isGenerated = ({ metadata }: SourceConfig): boolean => metadata.ownerReferences.length > 0;
    const gone = before.filter((old) => isGenerated(old) && !after.some((config) => nameOf(config) === nameOf(old)));
    for (const config of gone.map(asManifest)) objects.delete(idOf(config));
    const source = after.map((config) => ({ name: nameOf(config) }));
    return { ...today, pool: { ...today.pool, spec: { ...today.pool.spec, configuration: { name, source } } } };
  });
  return { ...present, objects, pools };
}

function asManifest({ metadata, spec, mayBeStripped }: SourceConfig): Manifest {
  const { apiVersion, kind } = MachineConfigs;
  return { apiVersion, kind, metadata, content: { spec }, mayBeStripped };
}
