import { expect, test } from 'vitest';
import { watchAudit } from '../support/audit.ts';
import { readShared } from '../support/conformance.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['standalone'] });
const REBUILDS = { ready: false, rebuild: true, drain: true, reboot: true };
const FORECASTS = [
  [
    'config-only-change',
    {
      ready: false,
      rebuild: false,
      drain: false,
      reboot: false,
      actions: ['Restart chronyd.service'],
      causes: ['/etc/chrony.conf'],
    },
  ],
  ['image-still-building', { ...REBUILDS, causes: ['extensions'] }],
  ['pullspec-lags-build', { ...REBUILDS, causes: ['kernelArguments'] }],
];

test.each(FORECASTS.flatMap(([name, forecast]) => [false, true].map((hold) => [name, hold, forecast])))(
  '%s gets its forecast, and is paused only for a rebuild (opted in to the hold: %s)',
  async (name, hold, forecast) => {
    const given = readShared('cases/image-mode', name, 'given.yaml');
    const pool = given.find(({ kind }) => kind === 'MachineConfigPool');
    await t.admin.apply(...given);
    await t.admin.annotate(pool, { 'poolwarden.dev/hold-until-image-ready': hold ? 'true' : null });
    const audit = watchAudit(t.sandbox);
    for (const fn of ['os-build', 'pool-paused']) await (await t.start(fn)).sweep();

    const { metadata, spec } = await t.admin.get(pool);
    expect(JSON.parse(metadata.annotations['poolwarden.dev/rollout'])).toMatchObject(forecast);
    expect([spec.paused, 'poolwarden.dev/hold' in metadata.annotations]).toEqual(
      Array(2).fill(hold && forecast.rebuild),
    );
    expect(await audit.writes()).toEqual(['patch machineconfigpools/worker']);
  },
);
