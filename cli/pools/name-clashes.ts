import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Kubeconfig, KubeconfigEntry } from '../../shared/cluster/connection/kubeconfig.ts';
import { text } from '../../shared/openshift/meta.ts';

// Of two contexts, clusters or users with the same name, only the first counts. That matters to `--all-contexts`,
// because every kubeconfig from the OpenShift installer calls its context and its user `admin`.

const contextFields = z.object({ cluster: text, user: text }).catch({ cluster: '', user: '' });
const clusterFields = z.object({ server: text }).catch({ server: '' });

interface Clash {
  context: string;
  message: string;
}

/** The entry that a context's own file means by a name, and the one that counts once the files are merged. */
function lookUp(
  entries: KubeconfigEntry[],
  context: KubeconfigEntry,
  field: 'cluster' | 'user',
): Record<'meant' | 'used', KubeconfigEntry | undefined> {
  const name = contextFields.parse(context.fields)[field];
  const named = entries.filter((entry) => entry.name === name);
  return { meant: named.find(({ file }) => file === context.file) ?? named[0], used: named[0] };
}

/** The contexts that would get another file's credentials, or whose cluster no context reaches. */
export function findNameClashes({ contexts, clusters, users }: Kubeconfig): {
  hiddenClusters: Clash[];
  wrongUsers: Clash[];
} {
  const serverOf = (context: KubeconfigEntry, which: 'meant' | 'used'): string =>
    clusterFields.parse(lookUp(clusters, context, 'cluster')[which]?.fields).server;
  const named = contexts.filter(({ name }) => name);
  const counted = named.filter((context) => named.find(({ name }) => name === context.name) === context);
  const reached = new Set(counted.map((context) => serverOf(context, 'used')));
  const hidden = named.filter((context) => serverOf(context, 'meant') && !reached.has(serverOf(context, 'meant')));
  const hiddenClusters = hidden.map(({ name, file }) => ({
    context: name,
    message: `The cluster of context ${JSON.stringify(name)} in ${file} is not checked, because an earlier context or cluster has the same name. Rename the entries in that file, or run the command again with that file as --kubeconfig.`,
  }));
  const wrongUsers = counted.flatMap((context) => {
    const { meant, used } = lookUp(users, context, 'user');
    if (!used || hidden.includes(context) || isDeepStrictEqual(meant?.fields, used.fields)) return [];
    const message = `Context ${JSON.stringify(context.name)} gets the credentials of user ${JSON.stringify(used.name)} from ${used.file}, because that file comes first and has a user of the same name. Rename the user in ${context.file}.`;
    return [{ context: context.name, message }];
  });
  return { hiddenClusters, wrongUsers };
}
