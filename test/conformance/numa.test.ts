import { expect, test } from 'vitest';
import { watchAudit } from '../support/audit.ts';
import { casesIn, readShared } from '../support/conformance.ts';
import { OLD } from '../support/exporter-configs.ts';
import { loadCase } from '../support/load-case.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['numa'] });
const REPAIRED = { 'config.yaml': OLD };

async function sweepAll() {
  for (const name of ['kubelet-config', 'numa-operator', 'pool-paused']) {
    expect((await (await t.start(name, { env: { SKIP_RULES: 'rollout' } })).sweep()).status).toBe(202);
  }
}

test.each(casesIn('numa'))("%s: we write the operator's bytes and labels", async (name) => {
  await loadCase(t.admin, readShared('cases/numa', name, 'given.yaml'));
  await sweepAll();
  const essence = ({ metadata, data }) => ({ name: metadata.name, labels: metadata.labels, data });
  const recorded = readShared('cases/numa', name, 'expected.yaml').filter(({ kind }) => kind === 'ConfigMap');
  const { items } = await t.admin.api.call('GET', '/api/v1/namespaces/openshift-numaresources/configmaps');
  expect(items.map(essence)).toEqual(
    recorded.map((item) => essence(name === 'paused-pool-bug' ? { ...item, data: REPAIRED } : item)),
  );
});

test.each(casesIn('numa'))(
  '%s: what the operator wrote is left alone, except where it shows the paused-pool bug',
  async (name) => {
    await loadCase(
      t.admin,
      ['given.yaml', 'expected.yaml'].flatMap((file) => readShared('cases/numa', name, file)),
    );
    const audit = watchAudit(t.sandbox);
    await sweepAll();
    expect(await audit.writes()).toEqual(
      name === 'paused-pool-bug' ? ['patch configmaps/numaresourcesoperator-worker-cnf'] : [],
    );
  },
);
