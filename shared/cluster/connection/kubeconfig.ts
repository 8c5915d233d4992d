import { existsSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
// The package's index loads every generated API class; this file has all that is needed.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import * as z from 'zod';
import { decodeText, distinct } from '../../data.ts';
import { firstIssue, messageOf, PoolwardenError } from '../../errors.ts';
import { listOf, text } from '../../openshift/meta.ts';
import { SERVICE_ACCOUNT_DIR } from '../../settings.ts';
import { parseDocuments } from '../../yaml.ts';

/** A cluster, user or context as its file has it. client-node drops some of the fields that `oc` reads. */
export interface KubeconfigEntry {
  name: string;
  file: string;
  fields: unknown;
}

export interface Kubeconfig {
  config: KubeConfig;
  clusters: KubeconfigEntry[];
  users: KubeconfigEntry[];
  /** Also those that cannot be used, and those that an earlier one of the same name hides. */
  contexts: KubeconfigEntry[];
  /** Each name once. */
  contextNames: string[];
  /** There is no file, and these are the credentials of Poolwarden's own pod. */
  isPod: boolean;
}

export const LOG_IN = 'Log in with `oc login`, or name a kubeconfig with --kubeconfig or KUBECONFIG.';
const SERVER_NAME_IN_POD = 'kubernetes.default.svc';

/** Finds the kubeconfig as `oc` does. `root` is the folder under which a pod's credentials are mounted. */
export function loadKubeconfig(flag: string | undefined, env: NodeJS.ProcessEnv, root = ''): Kubeconfig {
  const named = flag ? [flag] : (env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const files = (named.length > 0 ? named : [join(homedir(), '.kube', 'config')]).filter((file) => existsSync(file));
  if (files.length > 0) return merge(files.map((file) => loadFile(resolve(file))));
  if (named.length > 0) {
    const setting = flag ? '--kubeconfig' : 'KUBECONFIG';
    throw new PoolwardenError('NoCluster', `${setting} names ${named.join(', ')}, which does not exist. ${LOG_IN}`);
  }
  const host = env.KUBERNETES_SERVICE_HOST;
  if (host && existsSync(`${root}${SERVICE_ACCOUNT_DIR}/token`)) return loadFromPod(host, root);
  throw new PoolwardenError('NoCluster', `No cluster is configured. ${LOG_IN}`);
}

function loadFromPod(host: string, root: string): Kubeconfig {
  const config = new KubeConfig();
  config.loadFromCluster(root);
  // The kubelet gives an address. A host name was set on purpose, and a load balancer may route by it.
  if (isIP(host)) Object.assign(config.getCurrentCluster() ?? {}, { tlsServerName: SERVER_NAME_IN_POD });
  return { config, clusters: [], users: [], contexts: [], contextNames: [config.currentContext], isPod: true };
}

/** Lookups take the first entry of a name, which is `oc`'s rule for merging. */
function merge(parts: Kubeconfig[]): Kubeconfig {
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: parts.flatMap((part) => part.config.clusters),
    users: parts.flatMap((part) => part.config.users),
    contexts: parts.flatMap((part) => part.config.contexts),
    currentContext: parts.find((part) => part.config.currentContext)?.config.currentContext ?? '',
  });
  return {
    config,
    clusters: parts.flatMap((part) => part.clusters),
    users: parts.flatMap((part) => part.users),
    contexts: parts.flatMap((part) => part.contexts),
    contextNames: distinct(parts.flatMap((part) => part.contextNames)),
    isPod: false,
  };
}

function loadFile(file: string): Kubeconfig {
  const entries = listOf(z.looseObject({ name: text }));
  const schema = z.looseObject({ clusters: entries, users: entries, contexts: entries });
  try {
    const { data, error } = schema.safeParse(parseDocuments(decodeText(readFileSync(file)), 'it')[0] ?? {});
    if (error) throw new Error(firstIssue(error));
    const config = new KubeConfig();
    // As with `oc`, an incomplete entry matters only to the contexts that use it.
    config.loadFromString(JSON.stringify(data), { onInvalidEntry: 'filter' });
    config.makePathsAbsolute(dirname(file));
    return {
      config,
      clusters: data.clusters.map(({ name, cluster }) => ({ name, file, fields: cluster })),
      users: data.users.map(({ name, user }) => ({ name, file, fields: user })),
      contexts: data.contexts.map(({ name, context }) => ({ name, file, fields: context })),
      contextNames: data.contexts.map(({ name }) => name).filter(Boolean),
      isPod: false,
    };
  } catch (error) {
    throw new PoolwardenError('NoCluster', `Cannot read the kubeconfig ${file}: ${messageOf(error)}. ${LOG_IN}`, {
      cause: error,
    });
  }
}

export function fieldsOf<T>({ name, file, fields }: KubeconfigEntry, schema: z.ZodType<T>): T {
  const result = schema.safeParse(fields ?? {});
  if (result.success) return result.data;
  const problem = `Cannot read the entry ${JSON.stringify(name)} in the kubeconfig ${file}: ${firstIssue(result.error)}`;
  throw new PoolwardenError('NoCluster', `${problem}. Correct that field.`);
}
