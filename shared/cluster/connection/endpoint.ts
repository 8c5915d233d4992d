import { once } from 'node:events';
import { type ClientRequest, Agent as HttpAgent, type OutgoingHttpHeaders } from 'node:http';
import { type AgentOptions, Agent as HttpsAgent, type RequestOptions } from 'node:https';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, connect as connectTls } from 'node:tls';
import { messageOf } from '../../errors.ts';
import { type ChosenProxy, hostOf, portOf } from './choose-proxy.ts';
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

/** Just over the limit of a request. The agent's own default would keep a command from exiting for 30 s. */
const SOCKS_SILENCE_MS = 11_000;
/** Less than the limit of a call, so that a silent proxy is named as the cause. */
const PROXY_LIMIT_MS = 8000;

/** The proxy is at fault, and the server was not reached. `status` is the proxy's answer, if it gave one. */
export class ProxyFault extends Error {
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

async function socksAgent(proxy: URL, options: AgentOptions): Promise<HttpAgent> {
  const { SocksProxyAgent } = await import('socks-proxy-agent');
  // With `oc` the proxy resolves the server's name, which this agent calls socks5h.
  const url = proxy.href.replace(/^socks5:/, 'socks5h:');
  return Object.assign(new SocksProxyAgent(url, { ...options, timeout: SOCKS_SILENCE_MS }), { options });
}

/** For an https server. The library would pass the proxy's refusal on as if it were the server's answer. */
async function tunnelAgent(proxy: URL, options: AgentOptions, env: NodeJS.ProcessEnv): Promise<HttpAgent> {
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  const { keepAlive, maxSockets } = options;
  const toProxy = {
    ...tlsToProxy(proxy, env),
    keepAlive,
    maxSockets,
    timeout: PROXY_LIMIT_MS,
    headers: proxyLogin(proxy),
  };
  const agent = new HttpsProxyAgent(proxy.origin, toProxy);
  const open = agent.connect.bind(agent);
  agent.connect = async (request: ClientRequest, server) => {
    let status: number | undefined;
    request.once('proxyConnect', ({ statusCode }) => {
      status = statusCode;
    });
    const socket = await open(request, server).catch((error: unknown) => Promise.reject(faultOf(error)));
    if (status !== 200) throw new ProxyFault(`it answered ${status}`, status);
    return socket;
  };
  return Object.assign(agent, { options });
}

/** For an http server. It only connects to the proxy, which is then sent whole URLs. */
function forwardingAgent(proxy: URL, options: AgentOptions, env: NodeJS.ProcessEnv): HttpAgent {
  const address = { host: hostOf(proxy), port: portOf(proxy) };
  const tls = tlsToProxy(proxy, env);
  return Object.assign(new HttpAgent(options), {
    createConnection(_: unknown, done: (error: unknown, socket?: Duplex) => void): undefined {
      const socket = tls ? connectTls({ ...address, ...tls }) : connect(address);
      once(socket, tls ? 'secureConnect' : 'connect', { signal: AbortSignal.timeout(PROXY_LIMIT_MS) }).then(
        () => done(null, socket),
        (error: unknown) => {
          socket.destroy();
          done(faultOf(error));
        },
      );
    },
  });
}

function tlsToProxy(proxy: URL, env: NodeJS.ProcessEnv): ConnectionOptions | undefined {
  return proxy.protocol === 'https:' ? tlsOptions(hostOf(proxy), {}, env) : undefined;
}

function faultOf(error: unknown): ProxyFault {
  const said = messageOf(error);
  const wasSilent = /^(Proxy connection timed out|The operation was aborted)/.test(said);
  return new ProxyFault(wasSilent ? `no answer within ${PROXY_LIMIT_MS / 1000} s` : said);
}

function proxyLogin({ username, password }: URL): OutgoingHttpHeaders {
  if (!username && !password) return {};
  // A URL keeps these in ASCII, with each other byte escaped.
  const bytes = `${username}:${password}`.replace(/%(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return { 'proxy-authorization': `Basic ${btoa(bytes)}` };
}
