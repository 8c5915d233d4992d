import { readFileSync } from 'node:fs';
import { MCO } from '../../sandbox/objects/core.ts';

const read = (file) => readFileSync(new URL(`../recordings/${file}`, import.meta.url), 'utf8');

/** Proposals, with what the real operator made of each. test/recordings/README.md has the fields. */
export const recordedRenders = read('render.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
export const recordedPolicies = JSON.parse(read('policies.json'));

/** The annotations of a config that the recorded operator rendered. */
export const recordedVersions = {
  [`${MCO}/release-image-version`]: '5.1.0',
  [`${MCO}/generated-by-controller-version`]: 'current',
};

/** A daemon's actions, without order or repeats, and without those that `drain` already tells. */
export const workOf = (actions) =>
  [...new Set(actions.map((action) => (action === 'Special' ? 'Reload crio.service' : action)))]
    .filter((action) => !['Drain', 'None'].includes(action))
    .sort();
