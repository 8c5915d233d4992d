import { expect, test } from 'vitest';
import { file, imageNamed, osBuild, osConfig, poolNode, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { clusterOf, merge } from '../../test/support/memory.ts';
import { held, marker, shop, windowed } from '../../test/support/window.ts';
import { Reader } from '../cluster/reader.ts';
import { PoolwardenError } from '../errors.ts';
import { MachineConfigs } from '../openshift/machine-configs.ts';
import { Pools } from '../openshift/pools.ts';
import { readRollout } from '../pools/read-rollout.ts';
import { factsOf } from './facts.ts';

const { configs } = shop;
async function read(objects, edit = (rollout) => rollout) {
  const reader = new Reader(clusterOf(objects));
  const pool = await reader.get(Pools, 'shop');
  const target = await reader.get(MachineConfigs, pool.spec.configuration.name);
  return factsOf(edit(await readRollout(reader, pool)), target, true);
}
const sent = (name, step) => poolNode(name, ['shop'], configs.start, { desiredConfig: configs[step] });
const leavingImage = (name) => poolNode(name, ['shop'], configs.start, { currentImage: 'a', desiredImage: '' });
const withChange = (fields) => (rollout) => ({ ...rollout, change: merge(rollout.change, fields) });
const gap = new PoolwardenError('NotCollected', 'Some nodes are missing.');

test.each([
  ['nothing pending', windowed('start'), 'none'],
  ['a file whose policy restarts a service', windowed('harmless'), 'harmless'],
  ['a kernel argument', windowed('reboot'), 'disruptive'],
  ['a reboot that one node has started', [...windowed('reboot'), sent('shop-0', 'reboot')], 'disruptive'],
  [
    'a reboot that all have started',
    [...windowed('reboot'), sent('shop-0', 'reboot'), sent('shop-1', 'reboot')],
    'none',
  ],
  [
    'a reboot whose image all still wait for',
    [...windowed('reboot'), sent('shop-0', 'reboot'), sent('shop-1', 'reboot'), osConfig('shop', '')],
    'disruptive',
  ],
  ['leaving image mode, which every node has started', [...windowed('start'), leavingImage('shop-0')], 'none'],
  ['a config that is gone', [...windowed('harmless'), poolNode('new', ['shop'], 'gone')], 'disruptive'],
  [
    'a harmless change that rebuilds the image',
    windowed('harmless'),
    'disruptive',
    withChange({ forecast: { rebuild: true } }),
  ],
  ['a harmless change that drains', windowed('harmless'), 'disruptive', withChange({ forecast: { drain: true } })],
  [
    'a harmless change to a read-only path',
    windowed('harmless'),
    'disruptive',
    withChange({ readOnlyPaths: ['/usr/a'] }),
  ],
  ['a harmless change of which a part was not seen', windowed('harmless'), 'disruptive', withChange({ gap })],
  ['no change among the nodes that were seen', windowed('start'), 'disruptive', (rollout) => ({ ...rollout, gap })],
])('the work for %s', async (_, objects, work, edit) => {
  expect((await read(objects, edit)).work).toBe(work);
});

const ASKS = { 'hold-until-image-ready': 'true' };
const old = osConfig('shop', imageNamed('old'));
test.each([
  ['a pool that is not layered', windowed('reboot', ASKS), 'none', false],
  [
    'a build that runs',
    [...windowed('harmless', ASKS), old, osBuild('b', 'shop', configs.harmless, 'Building')],
    'building',
    true,
  ],
  ['a kernel argument, before its build', [...windowed('reboot'), old], 'building', false],
  ['a file, before the image is named again', [...windowed('harmless', ASKS), old], 'reused', true],
  ['a build that is gone', [...windowed('harmless'), osConfig('shop', imageNamed('old'), 'gone')], 'unknown', false],
  [
    'a build that has succeeded',
    [
      ...windowed('reboot'),
      osConfig('shop', imageNamed('new'), 'b'),
      osBuild('b', 'shop', configs.reboot, 'Succeeded', imageNamed('new')),
    ],
    'ready',
    false,
  ],
])('the image of %s', async (_, objects, state, asksForPause) => {
  expect((await read(objects)).image).toMatchObject({ state, asksForPause });
});

test.each([
  ['4.20.9', marker('reboot'), false],
  ['4.21.0', marker('reboot'), true],
  ['4.21.0', marker('reboot').replace('}', ',"yielded":true}'), false],
])('a target of %s under the marker %s is a new minor release: %s', async (release, hold, isNew) => {
  const objects = [...held('both', { hold }), renderedConfig(configs.both, [file('/etc/a', 'a')], {}, release)];
  expect((await read(objects)).isNewMinorRelease).toBe(isNew);
});
