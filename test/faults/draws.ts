import { createHash } from 'node:crypto';

/** Random choices that are the same every time for the same seed. */
export class Draws {
  #made = 0;

  constructor(seed) {
    this.seed = seed;
  }

  random = () =>
    createHash('sha256')
      .update(`${this.seed} ${this.#made++}`)
      .digest()
      .readUInt32BE() /
    2 ** 32;
  pick = (items) => items[Math.floor(this.random() * items.length)];
}

/** `SEEDS` is one seed or a range, such as 17 or 1-200. `SHARD=1/2` runs the first half of them, and 2/2 the rest. */
export function chooseSeeds({ SEEDS = '1-4', SHARD = '1/1' }) {
  const [first, last = first] = SEEDS.split('-').map(Number);
  if (!/^\d+(-\d+)?$/.test(SEEDS) || last < first)
    throw new Error(`SEEDS is "${SEEDS}". It must be one seed or a range, such as 17 or 1-200.`);
  const [shard, shards] = SHARD.split('/').map(Number);
  if (!/^\d+\/\d+$/.test(SHARD) || shard < 1 || shard > shards)
    throw new Error(`SHARD is "${SHARD}". It must name one of several parts, such as 1/2 or 2/2.`);
  const all = Array.from({ length: last - first + 1 }, (_, n) => first + n);
  const endOf = (part) => Math.ceil((all.length * part) / shards);
  return all.slice(endOf(shard - 1), endOf(shard));
}
