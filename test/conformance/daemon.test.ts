import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  disruptionPolicies,
  osBuild,
  osConfig,
  pool,
  poolNode,
  renderedConfig,
} from '../../sandbox/objects/machine-config.ts';
import { poolwarden } from '../support/cli.ts';
import { sharedPath } from '../support/conformance.ts';
import { workOf } from '../support/recordings.ts';

// Pairs of rendered configs, with what the real daemon decided for each.
const read = (file) => readFileSync(sharedPath('cases/daemon', file), 'utf8');
const policies = JSON.parse(read('policies.json'));
const pairs = ['forecast.jsonl', 'render.jsonl']
  .flatMap((file) => read(file).trim().split('\n'))
  .map((line) => JSON.parse(line))
  .filter((pair) => pair.expect)
  .map((pair) => ({ from: pair.base, to: pair.merged, ...pair }));

/** These recordings end with the daemon's decision. Those of the releases show that it then fails on such a file. */
const hasRemoteSource = (spec) => JSON.stringify(spec).includes('"contents":{"source":"https:');

function objectsOf({ id, from, to, images }) {
  const old = `${id}-old`;
  const target = `${id}-new`;
  return [
    { ...renderedConfig(old, [], {}, '5.1.0'), spec: from },
    { ...renderedConfig(target, [], {}, '5.1.0'), spec: to },
    pool(id, old, { to: target, paused: true, nodes: 1 }),
    poolNode(id, [id], old, images && { currentImage: images.from, desiredImage: images.from }),
    ...(images ? [osConfig(id, images.to), osBuild(id, id, target, 'Succeeded', images.to)] : []),
  ];
}

test.each(Object.keys(policies))('under the policies "%s", every forecast is what the daemon decided', async (name) => {
  const cases = pairs.filter((pair) => pair.policies === name);
  const input = JSON.stringify([disruptionPolicies(policies[name].clusterPolicies), ...cases.flatMap(objectsOf)]);
  const { results } = await poolwarden(['plan', 'os-build', '-o', 'json', '-f', '-'], {}, input);
  const essence = (refuses, { drain, reboot, actions, rebuild }, images) =>
    refuses ? 'refuses' : { drain, reboot, actions: workOf(actions), rebuild: images && rebuild };
  expect(cases).not.toEqual([]);
  for (const { id, what, to, images, expect: decided } of cases) {
    const { forecast } = results.find(({ key }) => key === id);
    expect(essence(forecast.unreconcilable, forecast, images), `${id}: ${what}`).toEqual(
      essence(decided.outcome !== 'applied' || hasRemoteSource(to), decided, images),
    );
  }
});
