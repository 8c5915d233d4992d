import { disruptionPolicies, RESTART_CHRONY } from '../../sandbox/objects/machine-config.ts';
import { merge } from '../support/memory.ts';
import { source, sourceList } from '../support/rolling-pool.ts';
import { create, pausedPool } from './fleet.ts';
import { inParallel, limitRow, peakOfCommand, ratioRow, sideBySide, timed } from './tools.ts';

export const NODES_PER_POOL = 40;

/** Each pool's change comes from a MachineConfig of its own, on top of one as large as a rendered config. */
export function poolWithSources(name) {
  const [from, to, pool, ...nodes] = pausedPool(name, NODES_PER_POOL);
  const role = { metadata: { labels: { 'machineconfiguration.openshift.io/role': name } } };
  const sources = [
    merge(source(`00-${name}`, [], from.spec), role),
    merge(source(`99-${name}`, to.spec.config.storage.files.slice(-1)), role),
  ];
  const lists = { status: sourceList(`00-${name}`), spec: sourceList(`00-${name}`, `99-${name}`) };
  return [from, to, ...sources, merge(pool, lists), ...nodes];
}

async function lookAt({ admin, kubeconfig }, count, existing) {
  await inParallel(count - existing, 4, (n) => create(admin, poolWithSources(`p${existing + n}`)));
  let peak = 0;
  const [ms] = await sideBySide(3, 1, () =>
    timed(async () => {
      peak = Math.max(peak, await peakOfCommand(['pools', '--kubeconfig', kubeconfig]));
    }),
  );
  return { ms, peak };
}

export async function pools(sandbox) {
  await sandbox.admin.apply(disruptionPolicies({ files: [RESTART_CHRONY] }));
  const small = await lookAt(sandbox, 5, 0);
  const large = await lookAt(sandbox, 50, 5);
  return [
    ratioRow('pools on 50 pools and 2,000 nodes / 5 and 200', large.ms, small.ms, 12),
    limitRow('  peak memory', large.peak, 256, 'MiB'),
  ];
}
