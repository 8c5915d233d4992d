import { existsSync, readFileSync } from 'node:fs';
import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
// The package's index loads every generated API class; this file has all that we use.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import * as z from 'zod';
import { decodeText, distinct } from '../data.ts';
import { firstIssue, messageOf, PoolwardenError } from '../errors.ts';
import { listOf, section, text } from '../openshift/meta.ts';
import { SERVICE_ACCOUNT_DIR } from '../settings.ts';
import { parseDocuments } from '../yaml.ts';

export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
}

export interface Credentials {
  server: URL;
  /** The name of the kubeconfig's context. */
  context: string;
  /**
   * TLS, proxy and authorization for a request. Each call reads the token and certificate files anew, as they rotate.
   * After a failed TLS handshake, `rereadsKubeconfig` also picks up certificates that are inside the kubeconfig.
   */
  load(rereadsKubeconfig?: boolean): Promise<RequestOptions>;
}

const MAX_CONNECTIONS = 16;
const CURE = 'Log in with `oc login`, or name a kubeconfig with --kubeconfig or KUBECONFIG.';

const kubeconfigFile = z.looseObject({ users: listOf(z.looseObject({})) });
const tokenFileUser = z.object({ name: text, user: section({ tokenFile: text }) });

/** Chooses a cluster as kubectl does, but never falls back to localhost:8080. */
export function findCredentials(choice: ClusterChoice, env: NodeJS.ProcessEnv): Credentials {
  let chosen = chooseCluster(choice, env);
  const { server, config: first } = chosen;
  let certificatesOfAgent: string | undefined;

  /** client-node keeps one agent for each `KubeConfig`, with the certificates that it saw first. So this makes another. */
  function rereadKubeconfig(): void {
    const next = chooseCluster({ ...choice, context: first.currentContext }, env);
    if (next.server.href !== server.href)
      throw new Error(`the kubeconfig now names another server, ${next.server.origin}`);
    chosen = next;
  }

  return {
    server,
    context: first.currentContext,
    async load(rereadsKubeconfig) {
      let options = await optionsOf(chosen);
      if (rereadsKubeconfig || (certificatesOfAgent && certificatesOfAgent !== certificatesOf(options))) {
        rereadKubeconfig();
        options = await optionsOf(chosen);
      }
      certificatesOfAgent = certificatesOf(options);
      return options;
    },
  };
}

export function contextNames(choice: ClusterChoice, env: NodeJS.ProcessEnv): string[] {
  return distinct(loadConfig(choice, env).contexts.map(({ name }) => name));
}

function chooseCluster(choice: ClusterChoice, env: NodeJS.ProcessEnv): { config: KubeConfig; server: URL } {
  const config = loadConfig(choice, env);
  if (choice.context) config.setCurrentContext(choice.context);
  const cluster = config.getCurrentCluster();
  if (!cluster || !URL.canParse(cluster.server)) {
    const known = config.contexts.map((context) => context.name).join(', ') || 'none';
    const wanted = config.currentContext ? `context ${JSON.stringify(config.currentContext)}` : 'current context';
    throw new PoolwardenError('NoCluster', `The kubeconfig has no usable ${wanted} (its contexts: ${known}). ${CURE}`);
  }
  // client-node wants this flag for plain HTTP, as behind `oc proxy`; kubectl does not.
  if (cluster.server.startsWith('http:')) Object.assign(cluster, { skipTLSVerify: true });
  return { config, server: new URL(cluster.server) };
}

async function optionsOf({ config }: { config: KubeConfig }): Promise<RequestOptions> {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  // client-node leaves its agent closing each connection.
  Object.assign(options.agent as Agent, { keepAlive: true, maxSockets: MAX_CONNECTIONS });
  const tokenFile = z.string().optional().parse(config.getCurrentUser()?.authProvider?.config?.tokenFile);
  if (!tokenFile) return options;
  const token = readFileSync(tokenFile, 'utf8').trim();
  // A file that is being rewritten is empty for a moment. The API server would take us for anonymous, and not say 401.
  if (!token) throw new Error(`the token file ${tokenFile} is empty`);
  return { ...options, headers: { ...options.headers, Authorization: `Bearer ${token}` } };
}

function certificatesOf({ ca, cert }: RequestOptions): string {
  return `${ca} ${cert}`;
}

function loadConfig(choice: ClusterChoice, env: NodeJS.ProcessEnv): KubeConfig {
  const named = choice.kubeconfig ? [choice.kubeconfig] : (env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const files = (named.length > 0 ? named : [join(homedir(), '.kube', 'config')]).filter((file) => existsSync(file));
  const config = new KubeConfig();
  if (files.length > 0) {
    // Lookups take the first entry of a name, which is kubectl's rule for merging.
    const parts = files.map(loadFile);
    config.loadFromOptions({
      clusters: parts.flatMap((part) => part.clusters),
      users: parts.flatMap((part) => part.users),
      contexts: parts.flatMap((part) => part.contexts),
      currentContext: parts.find((part) => part.currentContext)?.currentContext ?? '',
    });
  } else if (named.length > 0) {
    const setting = choice.kubeconfig ? '--kubeconfig' : 'KUBECONFIG';
    throw new PoolwardenError('NoCluster', `${setting} names ${named.join(', ')}, which does not exist. ${CURE}`);
  } else if (env.KUBERNETES_SERVICE_HOST && existsSync(`${SERVICE_ACCOUNT_DIR}/token`)) {
    config.loadFromCluster();
  } else {
    throw new PoolwardenError('NoCluster', `No cluster is configured. ${CURE}`);
  }
  return config;
}

function loadFile(file: string): KubeConfig {
  try {
    const { data, error } = kubeconfigFile.safeParse(parseDocuments(decodeText(readFileSync(file)), 'it')[0] ?? {});
    if (error) throw new Error(firstIssue(error));
    const config = new KubeConfig();
    config.loadFromString(JSON.stringify(data));
    config.makePathsAbsolute(dirname(file));
    // client-node overlooks kubectl's `tokenFile`.
    for (const { name, user } of data.users.map((entry) => tokenFileUser.parse(entry))) {
      if (!user.tokenFile) continue;
      const authProvider = { name: 'tokenFile', config: { tokenFile: resolve(dirname(file), user.tokenFile) } };
      Object.assign(config.getUser(name) ?? {}, { authProvider });
    }
    return config;
  } catch (error) {
    throw new PoolwardenError('NoCluster', `Cannot read the kubeconfig ${file}: ${messageOf(error)}. ${CURE}`);
  }
}
