import { expect, test } from 'vitest';
import { cluster, object, whatIfReport } from '../../test/support/what-if.ts';
import { asMarkdown, asText } from './formats.ts';

test('nodes.config/cluster is never called "Node cluster", which reads like a machine, except in the fields of the JSON', async () => {
  const reports = [
    await whatIfReport(cluster, [
      object('config.openshift.io/v1', 'Node', 'cluster', { cgroupMode: 'v1', minimumKubeletVersion: '1.30.0' }),
    ]),
    await whatIfReport(cluster, [], { deleted: ['Node/cluster'] }),
  ];
  for (const report of reports) {
    expect(report.pools.at(-1).changes.at(-1).sources).toMatchObject([{ kind: 'Node', name: 'cluster' }]);
    for (const shown of [asText(report), asMarkdown(report)]) {
      expect(shown).toContain('nodes.config/cluster');
      expect(shown).not.toMatch(/Node\s+cluster/);
    }
  }
});
