import { expect, test } from 'vitest';
import { pool } from '../../cli/sandbox/objects/machine-config.ts';
import { numaOperator, numaStatus } from '../../cli/sandbox/objects/numa.ts';
import { watchAudit } from '../support/audit.ts';
import { crds } from '../support/conformance.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({
  overlays: ['numa'],
  definitions: crds('numaresourcesoperators-4.15.yaml', 'machineosbuilds-4.17.yaml', 'machineosconfigs-4.17.yaml'),
});

test('4.15: a stale toleration and a stale period are corrected in one status write', async () => {
  const cnf = pool('cnf', 'rendered-cnf-1');
  const stale = numaStatus('4.15', ['cnf'], {
    infoRefreshPeriod: '1s',
    tolerations: [{ key: 'gone', operator: 'Exists' }],
  });
  const resource = numaOperator(
    { nodeGroups: [{ machineConfigPoolSelector: { matchLabels: cnf.metadata.labels } }] },
    stale,
  );
  await t.admin.apply(cnf, resource);
  const [fn, audit] = [await t.start('numa-operator'), watchAudit(t.sandbox)];
  await fn.notify(resource);
  await fn.sweep();
  expect(await audit.writes()).toEqual(['patch numaresourcesoperators/numaresourcesoperator']);
  expect((await t.admin.get(resource)).status).toEqual(numaStatus('4.15', ['cnf']));
});
