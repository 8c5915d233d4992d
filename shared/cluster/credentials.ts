import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { type Context, chooseContext, clusterInfo, type ImpersonationFlags } from './connection/context.ts';
import { type Endpoint, openEndpoint } from './connection/endpoint.ts';
import { type Login, logIn } from './connection/exec-plugin.ts';
import { loadKubeconfig } from './connection/kubeconfig.ts';

export interface ClusterChoice extends ImpersonationFlags {
  kubeconfig?: string;
  context?: string;
  /** Set when many clusters are asked at once. A login plugin then gets no terminal unless it must, and only this long. */
  loginLimitMs?: number;
}

/** The API server did not accept the last credentials, or its certificate was not trusted. */
export type Setback = 'refused' | 'untrusted';

export interface Credentials extends Endpoint {
  /** The name of the kubeconfig's context. */
  context: string;
  /**
   * TLS, proxy and authorization for a request. Each call reads the token and certificate files anew, as they rotate.
   * After `untrusted` it reads the kubeconfig itself again, and after `refused` it runs a login plugin again.
   */
  load(after?: Setback): Promise<RequestOptions>;
  /** Whether the time that a login plugin gave to the last credentials has passed. */
  hasExpired(): boolean;
  /** Whether the system's CAs are replaced by one of the cluster's own. */
  namesCa(): boolean;
}

/** Chooses a cluster as `oc` does, but never falls back to localhost:8080. For `root`, see `loadKubeconfig`. */
export function findCredentials(choice: ClusterChoice, env: NodeJS.ProcessEnv, root?: string): Credentials {
  const read = (context?: string): Context =>
    chooseContext(loadKubeconfig(choice.kubeconfig, env, root), { ...choice, context }, env);
  let chosen = read(choice.context);
  const { name, server, proxy } = chosen;
  let login: Login | undefined;
  let opened: { settings: string; options: Promise<RequestOptions> } | undefined;

  function readAgain(): Context {
    const next = read(name);
    if (next.server.href === server.href) return next;
    throw new Error(`the kubeconfig now names another server, ${next.server.origin}`);
  }

  async function load(after?: Setback): Promise<RequestOptions> {
    if (after === 'untrusted') chosen = readAgain();
    const { cluster, clusterEntry, config, plugin, tokenFile, impersonation } = chosen;
    const written: RequestOptions = {};
    await config.applyToHTTPSOptions(written);
    const ca = written.ca?.toString();
    if (plugin) {
      const info = plugin.provideClusterInfo && clusterEntry ? clusterInfo(cluster, clusterEntry, ca) : undefined;
      login = await logIn(
        { ...plugin, limitMs: choice.loginLimitMs },
        info,
        env,
        after === 'refused' ? login : undefined,
      );
    } else login = undefined;
    const token = tokenFile ? readToken(tokenFile) : login?.token;
    const tls = {
      ca,
      cert: login?.cert || written.cert?.toString(),
      key: login?.key || written.key?.toString(),
      serverName: cluster.tlsServerName,
      isInsecure: cluster.skipTLSVerify,
    };
    // A connection keeps the certificates that it began with, so new ones need new connections.
    const settings = JSON.stringify(tls);
    if (opened?.settings !== settings) opened = { settings, options: openEndpoint({ server, proxy }, tls, env) };
    const { agent, headers } = await opened.options;
    return {
      agent,
      auth: written.auth,
      headers: { ...headers, ...written.headers, ...impersonation, ...(token && { Authorization: `Bearer ${token}` }) },
    };
  }

  return {
    server,
    proxy,
    context: name,
    load,
    hasExpired: () => !!login && Date.now() >= login.expiresAt,
    namesCa: () => !!(chosen.cluster.caData || chosen.cluster.caFile),
  };
}

function readToken(file: string): string {
  const token = readFileSync(file, 'utf8').trim();
  // A file that is being rewritten is empty for a moment. The request would then be anonymous, and get no 401.
  if (!token) throw new Error(`the token file ${file} is empty`);
  return token;
}
