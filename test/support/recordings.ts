import { readFileSync } from 'node:fs';
import { MCO } from '../../sandbox/objects/machine-config.ts';

const read = (file) => readFileSync(new URL(`../recordings/${file}`, import.meta.url), 'utf8');

/** The recording of the operator's main branch names no release. */
function recordingsOf(suffix) {
  const policies = (key) => key && JSON.parse(read(`policies${suffix}.json`))[key].clusterPolicies;
  const lines = read(`render${suffix}.jsonl`).trim().split('\n');
  return lines
    .map((line) => JSON.parse(line))
    .map((recorded) => ({ release: '5.1.0', ...recorded, policies: policies(recorded.policies) }));
}

/** Proposals, with what the real operator made of each. test/recordings/README.md has the fields. */
export const recordedRenders = ['', '-4.14', '-4.16', '-4.18', '-4.20', '-4.22'].flatMap(recordingsOf);

/** The annotations of a config that the recorded operator rendered. */
export const versionsOf = (release) => ({
  [`${MCO}/release-image-version`]: release,
  [`${MCO}/generated-by-controller-version`]: 'current',
});

/** A daemon's actions, without order or repeats, and without those that `drain` already tells. */
export const workOf = (actions) =>
  [...new Set(actions.map((action) => (action === 'Special' ? 'Reload crio.service' : action)))]
    .filter((action) => !['Drain', 'None'].includes(action))
    .sort();
