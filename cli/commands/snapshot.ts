import type { ClusterChoice } from '../../shared/cluster/credentials.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { PartlyReadable } from '../../shared/cluster/object-source.ts';
import type { ReadGrant } from '../../shared/engine/access.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { readSnapshot, SNAPSHOT_KINDS } from '../../shared/proposals/snapshot/take.ts';
import { listed } from '../../shared/text.ts';
import { connect } from '../connect.ts';
import { describeUnreadableFiles } from '../files/warnings.ts';
import { printJson, warn } from '../output/terminal.ts';
import { loadDump } from '../pools/looks.ts';

export async function snapshot(options: ClusterChoice & { filename?: string[] }): Promise<number> {
  const reads = SNAPSHOT_KINDS.map((resource): ReadGrant => ({ resource, verbs: ['list'] }));
  const files = options.filename && (await loadDump(options.filename, reads));
  if (files?.snapshot) throw new PoolwardenError('BadUsage', 'The input is a snapshot already.');
  if (files?.hasGap(Pools)) throw new PoolwardenError('NotCollected', describeUnreadableFiles(Pools));
  const { snapshot: taken, refused } = await readSnapshot(
    files ?? new PartlyReadable(new LiveReader(connect(options))),
  );
  printJson(taken);
  if (refused.length > 0)
    warn(`You do not have permission to read ${listed(refused)}. An answer that depends on those will be unknown.`);
  return 0;
}
