import { statSync } from 'node:fs';
import type { FileReader } from '../../shared/cluster/file-reader.ts';
import type { ReadGrant } from '../../shared/engine/access.ts';
import { ClusterVersions } from '../../shared/openshift/cluster-version.ts';
import { Pods } from '../../shared/openshift/core.ts';
import { allowsNoDisruption, DisruptionBudgets } from '../../shared/openshift/disruption-budgets.ts';
import { poolHealth } from '../../shared/rules/pool-health/index.ts';
import { maintenanceWindow } from '../../shared/rules/window/index.ts';
import { settings } from '../connect.ts';
import { loadFiles } from '../files/load.ts';
import { WantedKinds } from '../files/wanted-kinds.ts';
import { warn } from '../output/terminal.ts';

/**
 * Loads all that `pools` needs from a dump, and the kinds in `more`.
 *
 * Pods are most of a must-gather's YAML, but they matter only in a namespace where a PodDisruptionBudget allows no
 * disruption. So the dump is read without them first, and again only if it has such a namespace.
 */
export async function loadDump(paths: string[], more: ReadGrant[] = []): Promise<FileReader> {
  let warnings: string[] = [];
  function load(podsMatterIn: (namespace: string) => boolean): Promise<FileReader> {
    const reads: ReadGrant[] = [
      ...more,
      ...poolHealth.access.reads,
      ...maintenanceWindow.access.reads,
      { resource: ClusterVersions, verbs: ['list'] },
      { resource: DisruptionBudgets, verbs: ['list'] },
      { resource: Pods, verbs: ['list'], mattersIn: podsMatterIn },
    ];
    warnings = [];
    return loadFiles(paths, new WantedKinds(reads, settings), (message) => warnings.push(message));
  }

  try {
    if (!paths.every(canBeReadTwice)) return await load(() => true);
    const files = await load(() => false);
    // A budget that cannot be read is reported later, with the pool that it may block.
    const budgets = await files.list(DisruptionBudgets).catch(() => []);
    const namespaces = new Set(budgets.filter(allowsNoDisruption).map(({ metadata }) => metadata.namespace));
    return namespaces.size > 0 ? await load((namespace) => namespaces.has(namespace)) : files;
  } finally {
    for (const message of warnings) warn(message);
  }
}

function canBeReadTwice(path: string): boolean {
  try {
    return path !== '-' && (statSync(path).isFile() || statSync(path).isDirectory());
  } catch {
    // The loader explains why the path cannot be read.
    return false;
  }
}
