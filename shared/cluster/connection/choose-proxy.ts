import { BlockList, isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { PoolwardenError } from '../../errors.ts';

export interface ChosenProxy {
  url: URL;
  /** The variable or field that names it. */
  setting: string;
}

export const PROXY_FIELD = "the kubeconfig's proxy-url";

/** The kubeconfig's `proxy-url` comes first. The variables are read by the same rules as in Go, and so in `oc`. */
export function chooseProxy(server: URL, env: NodeJS.ProcessEnv, proxyUrl?: string): ChosenProxy | undefined {
  // client-node does not check the field's type.
  if (proxyUrl) return parseProxy(typeof proxyUrl === 'string' ? proxyUrl : '', PROXY_FIELD);
  const name = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const setting = env[name] ? name : name.toLowerCase();
  const value = env[setting];
  if (!value) return undefined;
  const host = hostOf(server);
  const port = portOf(server);
  if (host === 'localhost' || inRange(host, '127.0.0.0', 8) || inRange(host, '::1')) return undefined;
  const exceptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',');
  return exceptions.some((entry) => matches(entry.trim(), host, port)) ? undefined : parseProxy(value, setting);
}

/** The proxy's URL for a message, without the user name and the password. */
export function describeProxy({ url, setting }: ChosenProxy): string {
  return `${url.protocol}//${url.host} (from ${setting})`;
}

function parseProxy(value: string, setting: string): ChosenProxy {
  const whole = value.includes('://') ? value : `http://${value}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  // With an unescaped / ? or # in the password, the start of the password would pass for the port.
  const isSplit = url && `${url.pathname}${url.search}${url.hash}`.includes('@');
  const hasStrayPercent = /%(?![\da-f]{2})/i.test(whole);
  if (url?.hostname && !isSplit && !hasStrayPercent && /^(https?|socks(4a?|5h?)?):$/.test(url.protocol))
    return { url, setting };
  // The value is not shown, as it may hold a password.
  const cure = 'Write it as http://host:port, https://host:port or socks5://host:port, and percent-encode a password.';
  throw new PoolwardenError('NoCluster', `The value of ${setting} is not the URL of a proxy. ${cure}`);
}

function matches(entry: string, host: string, port: number): boolean {
  if (entry === '*') return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inRange(host, network, Number(bits));
  const [, name = entry, onlyPort] = /^\[(.+)\]:(\d*)$/.exec(entry) ?? /^([^:]*):(\d*)$/.exec(entry) ?? [];
  if (!name || (onlyPort && onlyPort !== String(port))) return false;
  if (isIP(name) || isIP(host)) return inRange(host, name);
  const domain = name.replace(/^\*?\./, '');
  const ascii = /[^ -~]/.test(domain) ? domainToASCII(domain) : domain;
  // With a leading dot, only the names below the domain match.
  return host.endsWith(`.${ascii}`) || (domain === name && host === ascii);
}

function inRange(host: string, network: string, bits?: number): boolean {
  const version = isIP(network);
  const [family, allBits] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (version === 0 || isIP(host) !== version || (bits ?? 0) > allBits) return false;
  const range = new BlockList();
  range.addSubnet(network, bits ?? allBits, family);
  return range.check(host, family);
}

/** An IPv6 address comes without its brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}
