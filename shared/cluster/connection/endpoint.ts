import { Agent as HttpAgent } from 'node:http';
import { type AgentOptions, Agent as HttpsAgent, type RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { hostOf } from './address.ts';
import type { ChosenProxy } from './choose-proxy.ts';
import { httpProxyAgent, proxyLogin } from './http-proxy.ts';
import { type TlsSettings, tlsOptions } from './tls-options.ts';

export interface Endpoint {
  server: URL;
  proxy: ChosenProxy | undefined;
}

export const MAX_CONNECTIONS = 16;
/**
 * A write is lost if the other side closes an idle connection just as it is used, and a write cannot be repeated. So
 * Poolwarden closes it first. Load balancers usually allow a minute. Node shortens this if the server announces less.
 */
const IDLE_LIMIT_MS = 30_000;
/** Just over the limit of a request. The agent's own default would keep a command from exiting for 30 s. */
const SOCKS_SILENCE_MS = 11_000;

/** The options that take a request to the server, over connections that are kept alive. */
export async function openEndpoint(
  endpoint: Endpoint,
  tls: TlsSettings,
  env: NodeJS.ProcessEnv,
): Promise<RequestOptions> {
  const { server, proxy } = endpoint;
  const isTls = server.protocol === 'https:';
  const common = { keepAlive: true, maxSockets: MAX_CONNECTIONS, ...(isTls && tlsOptions(hostOf(server), tls, env)) };
  if (proxy && isSocks(proxy)) return { agent: await socksAgent(proxy.url, server, common) };
  const options = { ...common, timeout: IDLE_LIMIT_MS };
  if (!proxy) return { agent: isTls ? new HttpsAgent(options) : new HttpAgent(options) };
  return { agent: httpProxyAgent(proxy.url, server, options, env), headers: isTls ? {} : proxyLogin(proxy.url) };
}

/** Whether the proxy reads each request and passes it on. It then needs the whole URL, and may answer by itself. */
export function isForwarded({ server, proxy }: Endpoint): boolean {
  return !!proxy && !isSocks(proxy) && server.protocol === 'http:';
}

function isSocks({ url }: ChosenProxy): boolean {
  return url.protocol.startsWith('socks');
}

/** client-node includes a SOCKS agent, but creates one only for a kubeconfig. So this makes up a kubeconfig. */
async function socksAgent(proxy: URL, server: URL, options: AgentOptions): Promise<HttpAgent> {
  // With `oc` the proxy resolves the server's name, which this agent calls socks5h.
  const proxyUrl = proxy.href.replace(/^socks5:/, 'socks5h:');
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    { name: 'socks', server: server.href, skipTLSVerify: false, proxyUrl },
    { name: 'socks' },
  );
  const request: RequestOptions = {};
  await config.applyToHTTPSOptions(request);
  return Object.assign(request.agent as HttpAgent, {
    keepAlive: true,
    maxSockets: MAX_CONNECTIONS,
    timeout: SOCKS_SILENCE_MS,
    options,
  });
}
