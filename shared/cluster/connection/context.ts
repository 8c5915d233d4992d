import type { OutgoingHttpHeaders } from 'node:http';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Cluster } from '@kubernetes/client-node/dist/config_types.js';
import { PoolwardenError } from '../../errors.ts';
import { chooseProxy } from './choose-proxy.ts';
import type { Endpoint } from './endpoint.ts';
import type { Plugin } from './exec-plugin.ts';
import { type ImpersonationFlags, impersonationHeaders } from './impersonation.ts';
import { type Kubeconfig, type KubeconfigEntry, LOG_IN } from './kubeconfig.ts';
import { readUserEntry } from './user-entry.ts';

/** One context of a kubeconfig, with the flags and the environment applied. */
export interface Context extends Endpoint {
  name: string;
  cluster: Cluster;
  clusterEntry: KubeconfigEntry | undefined;
  /** Only what is left to client-node: certificates, a token, a password, or an `auth-provider`. */
  config: KubeConfig;
  tokenFile: string | undefined;
  plugin: Plugin | undefined;
  impersonation: OutgoingHttpHeaders;
}

export function chooseContext(
  kubeconfig: Kubeconfig,
  flags: ImpersonationFlags & { context?: string },
  env: NodeJS.ProcessEnv,
): Context {
  const name = flags.context || kubeconfig.config.currentContext;
  kubeconfig.config.setCurrentContext(name);
  const cluster = usableCluster(kubeconfig, name);
  const server = new URL(cluster.server);
  // Without a user, client-node would ignore the cluster's CA too.
  const user = kubeconfig.config.getCurrentUser() ?? { name: '' };
  const entry = user.name ? kubeconfig.users.find((other) => other.name === user.name) : undefined;
  const { tokenFile, plugin, impersonation } = entry ? readUserEntry(entry) : {};

  const config = new KubeConfig();
  // client-node also makes an agent, which is not used. For plain HTTP it does so only with `skipTLSVerify`.
  config.loadFromClusterAndUser(
    { ...cluster, proxyUrl: undefined, skipTLSVerify: true },
    { ...user, exec: undefined, impersonateUser: undefined },
  );
  const hasCredentials = tokenFile || user.token || user.username || user.certData || user.certFile;
  return {
    name,
    server,
    // A cluster-wide proxy is for the way out of the cluster. A pod reaches its own API server directly.
    proxy: kubeconfig.isPod ? undefined : chooseProxy(server, env, cluster.proxyUrl),
    cluster,
    clusterEntry: kubeconfig.clusters.find((other) => other.name === cluster.name),
    config,
    tokenFile: tokenFile ?? user.authProvider?.config?.tokenFile,
    plugin: hasCredentials ? undefined : plugin,
    impersonation: impersonationHeaders(flags, impersonation),
  };
}

function usableCluster({ config, contextNames }: Kubeconfig, name: string): Cluster {
  const cluster = config.getCurrentCluster();
  if (cluster && /^https?:\/\//i.test(cluster.server) && URL.canParse(cluster.server)) return cluster;
  const wanted = name ? `context ${JSON.stringify(name)}` : 'current context';
  let why = ` (its contexts: ${contextNames.join(', ') || 'none'})`;
  // The part before an @ may be a password.
  const shown = JSON.stringify(String(cluster?.server).replace(/^.*@/s, ''));
  if (cluster) why = `: its server ${shown} is not a URL such as https://api.example.com:6443`;
  else if (contextNames.includes(name)) why = ': its cluster is missing, or has no server';
  const hasChoice = !cluster && !contextNames.includes(name) && contextNames.length > 0;
  const cure = hasChoice ? 'Choose one of these with --context, or log in with `oc login`.' : LOG_IN;
  throw new PoolwardenError('NoCluster', `The kubeconfig has no usable ${wanted}${why}. ${cure}`);
}
