import fc from 'fast-check';
import { expect, test } from 'vitest';
import { kubeletConfig } from '../../sandbox/objects/machine-config.ts';
import { SEEDED } from '../../test/support/property.ts';
import {
  cluster,
  config,
  costs,
  object,
  said,
  smallCluster,
  textFile,
  whatIf,
  withFiles,
} from '../../test/support/what-if.ts';

test('proposing what is already there costs nothing', async () => {
  const word = fc.constantFrom('a', 'b', 'c');
  const spec = fc.record(
    {
      kernelArguments: fc.array(word),
      kernelType: fc.constantFrom('', 'default', 'realtime'),
      fips: fc.boolean(),
      config: fc
        .array(fc.tuple(word, fc.string(), fc.nat(700)))
        .map((files) => withFiles(...files.map(([name, text, mode]) => textFile(`/${name}`, text, { mode }))).config),
    },
    { requiredKeys: [] },
  );
  const extra = fc.array(fc.tuple(spec, fc.constantFrom('worker', 'cnf', 'master', '')), { maxLength: 4 });
  const given = fc
    .tuple(
      fc.constantFrom('4.15.0', '4.18.0', '4.22.0'),
      fc.option(fc.record({ maxPods: fc.nat() }), { nil: undefined }),
      extra,
    )
    .map(([release, tuning, more]) => [
      ...smallCluster({ release, tuning }),
      ...more.map(([each, role], index) => config(`7${index}`, each, role)),
    ]);
  // A manifest has no status, and leaves out what the cluster fills in.
  const asWritten = ({ status, spec: { configuration, paused, ...rest } = {}, ...each }) => ({
    ...each,
    ...(each.apiVersion !== 'v1' && {
      spec: each.kind === 'MachineConfig' ? { fips: false, extensions: null, ...rest } : rest,
    }),
  });
  const cases = given.chain((objects) => fc.tuple(fc.constant(objects), fc.shuffledSubarray(objects), fc.boolean()));
  await fc.assert(
    fc.asyncProperty(cases, async ([objects, chosen, hasBase]) => {
      const proposal = chosen.map(asWritten);
      const report = await whatIf(objects, proposal, { base: hasBase ? proposal : undefined, isDump: true });
      expect([report.fails, ...costs(report)]).toEqual([false, 'nothing', 'nothing', 'nothing']);
    }),
    { ...SEEDED, numRuns: 200 },
  );
});

test('a KubeletConfig in the base counts if the dump shows that it was never applied', async () => {
  const wanted = kubeletConfig('never', 'worker', { maxPods: 123 });
  expect((await whatIf(cluster, [wanted], { base: [wanted], isDump: true })).worker.forecast.reboot).toBe(true);
});

test('the answer says so where only the base shows that an object is applied', async () => {
  const mirrors = object('config.openshift.io/v1', 'ImageDigestMirrorSet', 'm', {
    imageDigestMirrors: [{ source: 'a' }],
  });
  expect(said(await whatIf(cluster, [mirrors], { base: [mirrors], isDump: true }), 'BasePresumed')).toContain(
    'ImageDigestMirrorSet',
  );
});
