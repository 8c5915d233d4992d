import type { OutgoingHttpHeaders } from 'node:http';
import { dirname, resolve, sep } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Cluster } from '@kubernetes/client-node/dist/config_types.js';
import * as z from 'zod';
import { PoolwardenError } from '../../errors.ts';
import { flag, listOf, text } from '../../openshift/meta.ts';
import { chooseProxy } from './choose-proxy.ts';
import type { Endpoint } from './endpoint.ts';
import type { Plugin } from './exec-plugin.ts';
import { fieldsOf, type Kubeconfig, type KubeconfigEntry, LOG_IN } from './kubeconfig.ts';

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

/** What client-node overlooks in a kubeconfig's user, or does not treat as `oc` does. */
interface UserEntry {
  tokenFile?: string;
  plugin?: Plugin;
  impersonation?: Impersonation;
}

function readUserEntry(entry: KubeconfigEntry): UserEntry {
  // A pod has no kubeconfig, so the schema is not built at start.
  const exec = z.object({
    command: z.string().min(1),
    args: listOf(z.coerce.string()),
    env: listOf(z.object({ name: z.string(), value: z.coerce.string().nullish() })),
    apiVersion: text,
    installHint: text,
    provideClusterInfo: flag,
    interactiveMode: text.pipe(z.enum(['Never', 'IfAvailable', 'Always', ''])),
  });
  const schema = z.object({
    tokenFile: text,
    exec: exec.nullish(),
    as: text,
    'as-uid': text,
    'as-groups': listOf(z.string()),
    'as-user-extra': z.record(z.string(), listOf(z.string())).nullish(),
  });
  const user = fieldsOf(entry, schema);
  const besideFile = (path: string): string => resolve(dirname(entry.file), path);
  // A bare name is looked up in PATH.
  const located = (command: string): string => (command.includes(sep) ? besideFile(command) : command);
  return {
    tokenFile: user.tokenFile ? besideFile(user.tokenFile) : undefined,
    plugin: user.exec ? { ...user.exec, command: located(user.exec.command) } : undefined,
    impersonation: {
      user: user.as,
      uid: user['as-uid'],
      groups: user['as-groups'],
      extra: user['as-user-extra'] ?? {},
    },
  };
}

export interface ImpersonationFlags {
  as?: string;
  asGroup?: string[];
  asUid?: string;
}

interface Impersonation {
  user: string;
  uid: string;
  groups: string[];
  extra: Record<string, string[]>;
}

/** As with `oc`, each flag replaces its own field of the kubeconfig's user, and the other fields stay. */
function impersonationHeaders(flags: ImpersonationFlags, written?: Impersonation): OutgoingHttpHeaders {
  const user = flags.as ?? written?.user;
  const uid = flags.asUid ?? written?.uid;
  const groups = flags.asGroup ?? written?.groups ?? [];
  const extra = Object.entries(written?.extra ?? {});
  if (!user) {
    if (!uid && groups.length + extra.length === 0) return {};
    const problem = 'Groups, a UID or extra fields can be impersonated only together with a user.';
    throw new PoolwardenError('BadUsage', `${problem} Add --as, or set "as" for the kubeconfig's user.`);
  }
  return {
    'Impersonate-User': headerValue(user),
    ...(uid && { 'Impersonate-Uid': headerValue(uid) }),
    ...(groups.length > 0 && { 'Impersonate-Group': groups.map(headerValue) }),
    ...Object.fromEntries(extra.map(([key, all]) => [`Impersonate-Extra-${headerKey(key)}`, all.map(headerValue)])),
  };
}

/** The API server reads a header as UTF-8, and Node writes one byte for each character. */
function headerValue(value: string): string {
  if (!/\p{Cc}/u.test(value)) return Buffer.from(value).toString('latin1');
  throw new PoolwardenError('BadUsage', `Cannot impersonate ${JSON.stringify(value)}. Remove its control character.`);
}

function headerKey(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
}

const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

/** What a login plugin with `provideClusterInfo` is told about the cluster. */
export function clusterInfo(cluster: Cluster, entry: KubeconfigEntry, ca: string | undefined): object {
  const extensions = listOf(z.object({ name: text, extension: z.unknown().optional() }));
  const fields = fieldsOf(entry, z.object({ server: text, extensions, 'disable-compression': flag }));
  return {
    server: fields.server,
    'tls-server-name': cluster.tlsServerName || undefined,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster.proxyUrl || undefined,
    'disable-compression': fields['disable-compression'] || undefined,
    config: fields.extensions.find(({ name }) => name === PLUGIN_EXTENSION)?.extension ?? null,
  };
}
