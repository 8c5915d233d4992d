import { expect, test } from 'vitest';
import { kubeletConfig, pool } from '../../../sandbox/objects/machine-config.ts';
import {
  cluster,
  config,
  costs,
  named,
  newArgument,
  newChrony,
  object,
  textFile,
  tuned,
  whatIf,
  withFiles,
} from '../../../test/support/what-if.ts';

const chrony = named(cluster, '50-chrony');
const harmless = (text) => config('60-free', withFiles(textFile('/etc/free', text)));
const harmlessAndArgument = config('60-free', { ...harmless('a').spec, kernelArguments: ['quiet'] });
const maxPods = (count) => kubeletConfig('tuning', 'worker', { maxPods: count });
const tunedWith = (cmdline) =>
  object('tuned.openshift.io/v1', 'Tuned', 't', {
    profile: [{ name: 'a', data: `[bootloader]\ncmdline=${cmdline}` }],
    recommend: [
      { profile: 'a', priority: 1, machineConfigLabels: { 'machineconfiguration.openshift.io/role': 'worker' } },
    ],
  });
const ask = (base, proposed, present = cluster) => whatIf(present, proposed, { base, viaSnapshot: true });
const disagrees = ({ warnings }) => warnings.some(({ message }) => message.includes('disagree about'));

test.each([
  ['deletes a config that the snapshot does not have yet', [newArgument], [], 'reboot'],
  ['takes back a change that the snapshot does not have yet', [newChrony], [chrony], 'reboot'],
  ['brings back a config that the snapshot still has', [], [chrony], 'reboot'],
  ['removes an argument that the snapshot does not have yet', [harmlessAndArgument], [harmless('a')], 'reboot'],
  ['deletes a KubeletConfig that the snapshot does not have yet', [maxPods(500)], [], 'reboot'],
  ['takes back a change to a KubeletConfig', [maxPods(600)], [maxPods(500)], 'reboot', tuned],
  ['brings back a KubeletConfig', [], [maxPods(500)], 'reboot', tuned],
  [
    'is harmless against the base only',
    [harmlessAndArgument],
    [config('60-free', { ...harmless('b').spec, kernelArguments: ['quiet'] })],
    'reboot',
  ],
  ['is harmless against both', [harmless('a')], [harmless('b')], 'no reboot'],
  ['deletes a harmless config that the snapshot does not have yet', [harmless('a')], [], 'no reboot'],
])('the worse answer counts for a proposal that %s', async (_, base, proposed, cost, present = cluster) => {
  const report = await ask(base, proposed, present);
  expect([...costs(report).slice(0, 2), report.fails, disagrees(report)]).toEqual(['nothing', cost, false, true]);
});

test('a cost that is only estimated counts too', async () => {
  expect(costs(await ask([tunedWith('new')], [tunedWith('old')], [...cluster, tunedWith('old')]))[1]).toBe('reboot?');
});

test('the change of a pool that the snapshot does not have as the base does is unknown', async () => {
  const { warnings } = await ask([pool('infra', '')], []);
  expect(warnings).toContainEqual(expect.objectContaining({ reason: 'UnknownCost', name: 'infra' }));
});

test.each([
  ['the snapshot has what the base has', [chrony], [newChrony]],
  ['the object is new to both', [], [newArgument]],
  ['the proposal leaves the object alone', [newArgument], [newArgument]],
  ["the proposal first declares one of OpenShift's own objects", [], [named(cluster, 'worker')]],
  ['there is no base', undefined, [chrony]],
])('nothing is disputed if %s', async (_, base, proposed) => {
  const report = await ask(base, proposed);
  expect([costs(report), disagrees(report)]).toEqual([costs(await whatIf(cluster, proposed, { base })), false]);
});

test('a policy that now forbids a config which the snapshot does not have yet reboots', async () => {
  const policy = (complianceType, objectDefinition) =>
    object('policy.open-cluster-management.io/v1', 'ConfigurationPolicy', 'p', {
      'object-templates': [{ complianceType, objectDefinition }],
    });
  const { spec: _spec, ...byName } = newArgument;
  expect(costs(await ask([policy('musthave', newArgument)], [policy('mustnothave', byName)]))[1]).toBe('reboot?');
});
