import { expect, test } from 'vitest';
import { runTool } from '../cli/run-tool.ts';
import { asMarkdown, asText } from '../cli/what-if/formats.ts';
import { MCO } from '../sandbox/objects/machine-config.ts';
import { argumentsWith, WITH_CREDENTIALS } from '../test/support/credentials.ts';
import { cluster, config, costs, edited, newArgument, object, whatIf, whatIfReport } from '../test/support/what-if.ts';
import { shownArgument, withoutCredentials } from './credentials.ts';
import { quoted } from './text.ts';

const SECRET = 'hunter2';

test.each(WITH_CREDENTIALS)('%s is shown as %s, also from a snapshot', (given, shown) => {
  const argument = given.replaceAll('%', SECRET);
  expect(withoutCredentials(argument)).toBe(shown);
  expect(shownArgument(withoutCredentials(argument, () => '(hidden-0a1b)'))).toBe(shown);
});

test.each([
  'iommu.passthrough=1 spec_store_bypass_disable=on vconsole.keymap=us usbcore.authorized_default=0',
  'crashkernel=1G-2G:64M,2G-:128M@16M memmap=4G@0x100 video=HDMI-A-1:1920x1080@60',
  'netroot=iscsi:192.0.2.7::::iqn.a:disk netroot=iscsi:@san::::iqn.a rd.iscsi.initiator=iqn.a:b rd.iscsi.password=',
  'rd.luks.uuid=1 proxy=http://a.io:3128 ip=10.0.0.2::10.0.0.1:24:a:eth0:none',
  'cannot pull docker://a.io:5000/os@sha256:0a for the secret: none',
])('%s has no credential', (text) => {
  expect(withoutCredentials(text)).toBe(text);
});

const MESSAGES = [
  (argument) => `missing expected kernel arguments: [nosmt ${argument}]`,
  (argument) => `can't run rpm-ostree kargs --append=${argument} --delete=quiet: exit status 1`,
  (argument) => `invalid arguments ${JSON.stringify(['nosmt', argument])}`,
  (argument) => `node a says ${JSON.stringify(`failed on ${JSON.stringify(argument)}`)}`,
  (argument) => `${'x'.repeat(400)} ${argument}`,
];

test.each(argumentsWith(SECRET))('a quoted error hides %s', (argument) => {
  for (const message of MESSAGES) expect(quoted(message(argument))).not.toContain(SECRET);
});

const policyOf = (objectDefinition) => {
  const ACM = 'policy.open-cluster-management.io/v1';
  const spec = { 'object-templates': [{ complianceType: 'musthave', objectDefinition }] };
  return object(ACM, 'Policy', 'p', {
    'policy-templates': [{ objectDefinition: object(ACM, 'ConfigurationPolicy', 'p', spec) }],
  });
};

test.each([false, true])('no output of what-if has a credential (from a snapshot: %s)', async (viaSnapshot) => {
  const kernelArguments = argumentsWith(SECRET);
  const degraded = edited(cluster, 'worker-0', ({ metadata }) => {
    metadata.annotations[`${MCO}/state`] = 'Degraded';
    metadata.annotations[`${MCO}/reason`] = MESSAGES[0](kernelArguments[0]);
  });
  const direct = config('60-san', { kernelArguments });
  for (const proposed of [direct, policyOf(direct)]) {
    const report = await whatIfReport(degraded, [proposed], { viaSnapshot });
    for (const output of [JSON.stringify(report), asText(report), asMarkdown(report)]) {
      expect(output).toContain('rd.iscsi.password=(hidden)');
      expect(output).not.toContain(SECRET);
    }
  }
});

test.each([false, true])(
  'a changed credential is a change, and no other is (from a snapshot: %s)',
  async (viaSnapshot) => {
    const withPassword = (password) => ['nosmt', `rd.iscsi.password=${password}`];
    const present = structuredClone(cluster);
    for (const { spec } of present) if (spec?.kernelArguments?.length) spec.kernelArguments = withPassword('old');
    const ask = (password) =>
      whatIf(present, [config('50-args', { kernelArguments: withPassword(password) })], { viaSnapshot });
    expect(costs(await ask('old'))).toEqual(['nothing', 'nothing', 'nothing']);
    const changed = await ask('new');
    expect(costs(changed)).toEqual(['nothing', 'reboot', 'reboot']);
    expect(changed.worker.changes).toMatchObject([
      { before: withPassword('(hidden)'), after: withPassword('(hidden-2)') },
    ]);
  },
);

test('no guess of a credential can be tested against imageHash', async () => {
  const hashWith = async (argument) =>
    (await whatIf(cluster, [{ ...newArgument, spec: { kernelArguments: [argument] } }])).worker.forecast.imageHash;
  expect(await hashWith('password=a')).toBe(await hashWith('password=b'));
  expect(await hashWith('hugepages=1')).not.toBe(await hashWith('hugepages=2'));
});

test.each([false, true])('a profile and an image show no credential (from a snapshot: %s)', async (viaSnapshot) => {
  const profile = (additionalKernelArgs) =>
    object('performance.openshift.io/v2', 'PerformanceProfile', 'p', {
      cpu: { reserved: '0-1', isolated: '2-9' },
      nodeSelector: { 'node-role.kubernetes.io/cnf': '' },
      additionalKernelArgs,
    });
  const proposed = [
    profile([`rd.iscsi.password=${SECRET}`, 'nosmt']),
    config('60-image', { osImageURL: `https://me:${SECRET}@a.io/os:2` }),
  ];
  // The message cuts the old list short, between the password and its host.
  const present = [...cluster, profile(['x'.repeat(165), `netroot=iscsi:me:${SECRET}@192.0.2.7::::iqn.a`])];
  const output = JSON.stringify(await whatIf(present, proposed, { viaSnapshot }));
  expect(output).toContain('rd.iscsi.password=(hidden)');
  expect(output).toContain('https://(hidden)@a.io/os:2');
  expect(output).not.toContain(SECRET);
});

test('the error of a tool that quotes a manifest shows no credential', async () => {
  const script = `console.error('bad patch: rd.iscsi.password=${SECRET} nosmt'); process.exit(1)`;
  await expect(runTool(process.execPath, ['-e', script], {}, 'Cannot build.')).rejects.toThrow(
    'bad patch: rd.iscsi.password=(hidden) nosmt',
  );
});
