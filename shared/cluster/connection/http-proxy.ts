import { once } from 'node:events';
import { type ClientRequest, Agent as HttpAgent, type OutgoingHttpHeaders } from 'node:http';
import type { AgentOptions } from 'node:https';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, connect as connectTls } from 'node:tls';
import { messageOf } from '../../errors.ts';
import { hostOf, portOf } from './address.ts';
import { tlsOptions } from './tls-options.ts';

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

export async function socksAgent(proxy: URL, options: AgentOptions): Promise<HttpAgent> {
  const { SocksProxyAgent } = await import('socks-proxy-agent');
  // With `oc` the proxy resolves the server's name, which this agent calls socks5h.
  const url = proxy.href.replace(/^socks5:/, 'socks5h:');
  return Object.assign(new SocksProxyAgent(url, { ...options, timeout: SOCKS_SILENCE_MS }), { options });
}

/** For an https server. The library would pass the proxy's refusal on as if it were the server's answer. */
export async function tunnelAgent(proxy: URL, options: AgentOptions, env: NodeJS.ProcessEnv): Promise<HttpAgent> {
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
export function forwardingAgent(proxy: URL, options: AgentOptions, env: NodeJS.ProcessEnv): HttpAgent {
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

export function proxyLogin({ username, password }: URL): OutgoingHttpHeaders {
  if (!username && !password) return {};
  // A URL keeps these in ASCII, with each other byte escaped.
  const bytes = `${username}:${password}`.replace(/%(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return { 'proxy-authorization': `Basic ${btoa(bytes)}` };
}
