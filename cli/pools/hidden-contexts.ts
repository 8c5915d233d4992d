import * as z from 'zod';
import type { Entry, Kubeconfig } from '../../shared/cluster/connection/kubeconfig.ts';
import { text } from '../../shared/openshift/meta.ts';

const contextFields = z.object({ cluster: text }).catch({ cluster: '' });
const clusterFields = z.object({ server: text }).catch({ server: '' });

/**
 * A warning for each cluster that `--all-contexts` does not reach. Of two contexts or clusters with the same name only
 * the first counts, and every kubeconfig from the OpenShift installer calls its context `admin`.
 */
export function describeHiddenContexts({ contexts, clusters }: Kubeconfig): string[] {
  /** The server that a context leads to. With `file`, a cluster of that file comes before those of the others. */
  function serverOf(context: Entry | undefined, file?: string): string {
    const named = clusters.filter(({ name }) => name === contextFields.parse(context?.fields).cluster);
    return clusterFields.parse((named.find((cluster) => cluster.file === file) ?? named[0])?.fields).server;
  }
  const reached = new Set(contexts.map(({ name }) => serverOf(contexts.find((first) => first.name === name))));
  return contexts
    .filter((context) => context.name && !reached.has(serverOf(context, context.file)))
    .map(
      ({ name, file }) =>
        `The cluster of context ${JSON.stringify(name)} in ${file} is not checked, because an earlier context or cluster has the same name. Rename the entries in that file, or run the command again with that file as --kubeconfig.`,
    );
}
