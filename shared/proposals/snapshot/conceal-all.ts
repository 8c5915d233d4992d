import { isTree, type Tree } from '../../data.ts';
import { Nodes, Pods } from '../../openshift/core.ts';
import { generatorOf } from '../../openshift/machine-configs.ts';
import { kindId, type Resource } from '../../openshift/meta.ts';
import { ROLE } from '../../openshift/pools.ts';
import type { Scrypt } from '../../openshift/snapshot.ts';
import { textsIn } from './ignition.ts';
import { snapshotItem, type WholeObject } from './item.ts';
import {
  fastHash,
  isSecret,
  type Place,
  randomHash,
  type scryptFor,
  slotOf,
  slowTokens,
  type Tokens,
  tokensFrom,
} from './tokens.ts';

interface Found {
  resource: Resource;
  object: WholeObject;
}

/** No proposal is compared with the hidden texts of these kinds, and a cluster has thousands of them. */
const NEVER_COMPARED = [Nodes, Pods].map(kindId);

/** A snapshot's items, and how they were hashed. `chooseScrypt` is told how many texts and credentials get the slow hash. */
export function concealAll(all: Found[], chooseScrypt: typeof scryptFor): { scrypt: Scrypt; items: Tree[] } {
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
