import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MCO } from '../../sandbox/objects/machine-config.ts';
import { sharedPath } from '../support/conformance.ts';
import { object, smallCluster, verdictOf, whatIf } from '../support/what-if.ts';

const cases = readFileSync(sharedPath('cases/releases', 'profiles.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** The small cluster, whose custom pool gets the name that the recorded profiles select. */
function clusterFor({ release, arch, mixedCpusGate, before }) {
  const objects = JSON.parse(JSON.stringify(smallCluster({ release: `${release}.0` })).replaceAll('cnf', 'worker-cnf'));
  for (const { kind, metadata } of objects) {
    if (kind === 'MachineConfigPool') metadata.labels = { ...metadata.labels, [`${MCO}/role`]: metadata.name };
    if (kind === 'Node') metadata.labels = { ...metadata.labels, 'kubernetes.io/arch': arch };
  }
  const featureSet = mixedCpusGate ? 'TechPreviewNoUpgrade' : '';
  return [
    ...objects,
    object('config.openshift.io/v1', 'FeatureGate', 'cluster', { featureSet }),
    ...(before ? [before] : []),
  ];
}

function costOf({ fails, 'worker-cnf': { forecast } }) {
  if (fails) return 'refused';
  if (forecast?.reboot) return 'reboot';
  return !forecast || (forecast.reboot === false && forecast.drain === false) ? 'no reboot' : 'drain or unknown';
}

test.each(cases)('$id: $what, also through a snapshot', async (recorded) => {
  const { before, after, cost } = recorded;
  const deleted = after ? [] : [`PerformanceProfile/${before.metadata.name}`];
  const ask = (viaSnapshot) => whatIf(clusterFor(recorded), after ? [after] : [], { deleted, viaSnapshot });
  const report = await ask(false);
  // Neither a live change nor one without effect disturbs a node.
  expect([costOf(report), report.master.forecast]).toEqual([cost === 'nothing' ? 'no reboot' : cost, null]);
  expect(verdictOf(await ask(true))).toEqual(verdictOf(report));
});
