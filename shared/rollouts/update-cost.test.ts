import { expect, test } from 'vitest';
import { file, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { merge } from '../../test/support/memory.ts';
import { MachineConfigs } from '../openshift/machine-configs.ts';
import { responsesFor } from './policies.ts';
import { costOfUpdate } from './update-cost.ts';

const REGISTRIES = '/etc/containers/registries.conf';
const action = (type) => ({ type, reload: { serviceName: '' }, restart: { serviceName: '' } });
const policies = (files) => ({
  files: Object.entries({ [REGISTRIES]: ['Special'], ...files }).map(([path, types]) => ({
    path,
    actions: types.map(action),
  })),
  units: [],
  sshkey: { actions: [action('None')] },
});
const config = (ignition, release?) =>
  MachineConfigs.schema.parse(merge(renderedConfig('r', [], {}, release), { spec: { config: ignition } }));
const files = (...entries) => ({ storage: { files: entries } });
const users = (...entries) => ({ passwd: { users: entries } });
const CORE = { name: 'core', sshAuthorizedKeys: ['a'] };

/** What the node refuses, or else what it does. */
function outcome(before, after, { known = policies({}), release = undefined } = {}) {
  const to = config(after, release);
  const { effects, unreconcilable } = costOfUpdate(config(before), to, responsesFor(known, to));
  return unreconcilable.length > 0
    ? `refuses ${unreconcilable}`
    : effects.flatMap(({ actions }) => actions ?? 'unknown').join(', ');
}

test.each([
  ['/', '/etc/a.conf', 'Reboot'],
  ['/etc/a.conf/', '/etc/a.conf', 'Reboot'],
  ['/etc/*', '/etc/a.conf', 'Reboot'],
  ['/etc//app', '/etc/app/a.conf', 'None'],
  ['/etc/app/', '/etc/app/a.conf', 'None'],
])('a policy for %s makes a change of %s cost %s', (policy, path, cost) => {
  expect(outcome({}, files(file(path, '')), { known: policies({ [policy]: ['None'] }) })).toBe(cost);
});

test('a policy with no actions costs nothing', () => {
  expect(outcome({}, files(file('/a', '')), { known: policies({ '/a': [] }) })).toBe('');
});

test.each([
  ['4.16.5', '/var/lib/kubelet/config.json', 'None'],
  ['4.16.5', '/etc/containers/policy.json', 'Reload crio.service'],
  ['4.16.5', '/etc/nmstate/openshift/a.yml', 'None'],
  ['4.16.5', '/etc/nmstate/openshift/deeper/a.yml', 'Reboot'],
  ['4.15.5', '/etc/nmstate/openshift/a.yml', 'Reboot'],
  ['4.15.5', '/etc/mco/internal-registry-pull-secret.json', 'None'],
  ['4.16.5', '/etc/mco/internal-registry-pull-secret.json', 'Reboot'],
  ['4.12.5', '/etc/chrony.conf', 'Reboot'],
  ['4.12.5', '/etc/containers/policy.json', 'unknown'],
  ['4.17.5', '/etc/chrony.conf', 'unknown'],
])('without policies, on %s, a change of %s costs %s', (release, path, cost) => {
  expect(outcome({}, files(file(path, '')), { known: null, release })).toBe(cost);
});

const appending = { ...file('/a', ''), append: [{ source: 'data:,' }] };
const link = (path) => ({ path, target: '/t' });

test.each([
  ['the last link is removed', { storage: { links: [link('/a')] } }, {}, ''],
  [
    'one of two links is removed',
    { storage: { links: [link('/a'), link('/b')] } },
    { storage: { links: [link('/a')] } },
    'refuses storage.links',
  ],
  ['another user is removed', users(CORE, { name: 'bob' }), users(CORE), 'None'],
  [
    "core's key changes beside another user",
    users(CORE, { name: 'bob' }),
    users({ ...CORE, sshAuthorizedKeys: ['b'] }, { name: 'bob' }),
    'refuses user bob',
  ],
  ['core gets a group', users(CORE), users({ ...CORE, groups: ['wheel'] }), 'refuses user core (groups)'],
  [
    'core loses its last key',
    users(CORE),
    users({ name: 'core', sshAuthorizedKeys: [] }),
    'refuses user core (no key and no password)',
  ],
  ['an unchanged file appends', files(appending), files(appending), 'refuses /a (append)'],
  [
    'the force file is added',
    {},
    files(file('/run/machine-config-daemon-force', '')),
    'refuses /run/machine-config-daemon-force',
  ],
  ['a file has no contents', {}, files({ path: '/a', overwrite: true }), 'refuses /a (no contents)'],
  ['registries.conf is no TOML', {}, files(file(REGISTRIES, '[[')), `refuses ${REGISTRIES} (not valid TOML)`],
  [
    'registries.conf is no TOML, but the node reboots anyway and never opens it',
    {},
    files(file('/a', ''), file(REGISTRIES, '[[')),
    'Reboot, Reload crio.service',
  ],
  [
    'empty objects and unknown keys are spelled out',
    files(file('/a', '')),
    files({ ...file('/a', ''), user: {}, append: [], note: 1 }),
    '',
  ],
  [
    'a key that a later Ignition may know changes',
    files(file('/a', '')),
    { ...files({ ...file('/a', ''), note: 1 }), ignition: { version: '3.6.0' } },
    'Reboot',
  ],
  [
    'Ignition 2 becomes 3',
    {
      ignition: { version: '2.2.0' },
      ...files({ path: '/a', filesystem: 'root', contents: { source: 'data:,', verification: {} } }),
      systemd: { units: [{ name: 'a.service', enable: true }] },
    },
    {
      ...files({ path: '/a', overwrite: true, contents: { source: 'data:,' } }),
      systemd: { units: [{ name: 'a.service', enabled: true }] },
    },
    '',
  ],
])('the cost is what the daemon would decide when %s', (_, before, after, cost) =>
  expect(outcome(before, after)).toBe(cost),
);

const registry = (fields = '', ...mirrors) =>
  `[[registry]]\nlocation = "r"\n${fields}\n${mirrors.map((mirror) => `[[registry.mirror]]\nlocation = "m"\n${mirror}\n`).join('')}`;
const DIGEST = 'pull-from-mirror = "digest-only"';
const TAG = 'pull-from-mirror = "tag-only"';
const BY_DIGEST = 'mirror-by-digest-only = true';

test.each([
  ['a first file with a digest-only mirror', undefined, registry('', DIGEST), false],
  ['a new registry whose mirror only inherits digest-only', '', registry(BY_DIGEST, ''), true],
  ['a new registry with no mirror, by digest only', '', registry(BY_DIGEST), false],
  ['a mirror made insecure', registry('', ''), registry('', 'insecure = true'), false],
  ['a mirror that goes from tags to digests', registry('', TAG), registry('', DIGEST), false],
  ['a mirror that goes from digests to tags', registry('', DIGEST), registry('', TAG), true],
  ['twin mirrors, of which the first counts', registry('', DIGEST, TAG), registry(BY_DIGEST, DIGEST, TAG), true],
  [
    'twin mirrors in a registry that has not changed',
    registry('', DIGEST, TAG),
    `# note\n${registry('', DIGEST, TAG)}`,
    false,
  ],
  ['a removed file', registry(), undefined, true],
])('registries.conf causes a drain only where the daemon would drain: %s', (_, before, after, drains) => {
  const [from, to] = [before, after].map((text) => (text === undefined ? {} : files(file(REGISTRIES, text))));
  expect(outcome(from, to)).toBe(drains ? 'Reload crio.service, Drain' : 'Reload crio.service');
});
