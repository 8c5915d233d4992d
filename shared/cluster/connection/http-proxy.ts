import { Agent as HttpAgent, type OutgoingHttpHeaders, request } from 'node:http';
import { type AgentOptions, Agent as HttpsAgent } from 'node:https';
import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import { messageOf } from '../../errors.ts';
import { hostOf, portOf } from './address.ts';
import { tlsOptions } from './tls-options.ts';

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

/**
 * Tunnels to an https server. For an http server it only connects to the proxy, which is then sent whole URLs.
 * client-node's own agent can reach no IPv6 address, and waits for a silent proxy for ever.
 */
export function httpProxyAgent(proxy: URL, server: URL, options: AgentOptions, env: NodeJS.ProcessEnv): HttpAgent {
  const isTunnel = server.protocol === 'https:';
  const address = { host: hostOf(proxy), port: portOf(proxy) };
  const tlsToProxy = proxy.protocol === 'https:' ? tlsOptions(address.host, {}, env) : undefined;

  function open(): Promise<Duplex> {
    const socket = tlsToProxy ? connectTls({ ...address, ...tlsToProxy }) : connect(address);
    const timer = setTimeout(
      () => socket.destroy(new Error(`no answer within ${PROXY_LIMIT_MS / 1000} s`)),
      PROXY_LIMIT_MS,
    );
    return new Promise((resolve, reject) =>
      socket.on('error', reject).once(tlsToProxy ? 'secureConnect' : 'connect', resolve),
    )
      .then(() => (isTunnel ? askForTunnel(socket, proxy, server) : undefined))
      .then(
        () => (isTunnel ? connectTls({ ...options, socket }) : socket),
        (error: unknown) => {
          socket.destroy();
          throw error instanceof ProxyFault ? error : new ProxyFault(messageOf(error));
        },
      )
      .finally(() => clearTimeout(timer));
  }

  return Object.assign(isTunnel ? new HttpsAgent(options) : new HttpAgent(options), {
    createConnection(_: unknown, done: (error: unknown, socket?: Duplex) => void): undefined {
      open().then((socket) => done(null, socket), done);
    },
  });
}

export function proxyLogin({ username, password }: URL): OutgoingHttpHeaders {
  if (!username && !password) return {};
  // A URL keeps these in ASCII, with each other byte escaped.
  const bytes = `${username}:${password}`.replace(/%(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return { 'proxy-authorization': `Basic ${btoa(bytes)}` };
}

function askForTunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const target = `${server.hostname}:${portOf(server)}`;
  const headers = { host: target, connection: 'keep-alive', ...proxyLogin(proxy) };
  return new Promise((resolve, reject) => {
    request({ method: 'CONNECT', path: target, headers, createConnection: () => socket })
      .on('connect', ({ statusCode }) =>
        statusCode === 200 ? resolve() : reject(new ProxyFault(`it answered ${statusCode}`, statusCode)),
      )
      .on('error', reject)
      .end();
  });
}
