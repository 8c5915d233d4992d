import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent, type RequestOptions } from 'node:https';
import { hostOf } from './address.ts';
import type { ChosenProxy } from './choose-proxy.ts';
import { forwardingAgent, proxyLogin, socksAgent, tunnelAgent } from './http-proxy.ts';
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

/** The options that take a request to the server, over connections that are kept alive. */
export async function openEndpoint(
  endpoint: Endpoint,
  tls: TlsSettings,
  env: NodeJS.ProcessEnv,
): Promise<RequestOptions> {
  const { server, proxy } = endpoint;
  const isTls = server.protocol === 'https:';
  const common = { keepAlive: true, maxSockets: MAX_CONNECTIONS, ...(isTls && tlsOptions(hostOf(server), tls, env)) };
  if (proxy && isSocks(proxy)) return { agent: await socksAgent(proxy.url, common) };
  const options = { ...common, timeout: IDLE_LIMIT_MS };
  if (!proxy) return { agent: isTls ? new HttpsAgent(options) : new HttpAgent(options) };
  if (isTls) return { agent: await tunnelAgent(proxy.url, options, env) };
  return { agent: forwardingAgent(proxy.url, options, env), headers: proxyLogin(proxy.url) };
}

/** Whether the proxy reads each request and passes it on. It then needs the whole URL, and may answer by itself. */
export function isForwarded({ server, proxy }: Endpoint): boolean {
  return !!proxy && !isSocks(proxy) && server.protocol === 'http:';
}

function isSocks({ url }: ChosenProxy): boolean {
  return url.protocol.startsWith('socks');
}
