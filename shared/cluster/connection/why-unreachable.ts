import { messageOf } from '../../errors.ts';
import { clip } from '../../text.ts';
import { type ChosenProxy, describeProxy, PROXY_FIELD } from './choose-proxy.ts';
import { type Endpoint, ProxyFault } from './endpoint.ts';
import { WRONG_NAME } from './tls-options.ts';

/** OpenSSL's codes for a server certificate that no trusted CA has signed. */
const UNTRUSTED =
  /^(UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|(DEPTH_ZERO_)?SELF_SIGNED_CERT|CERT_(SIGNATURE_FAILURE|UNTRUSTED))/;

export const TRUST_IT = "Add its CA to the system's CAs, or name the CA's file in SSL_CERT_FILE.";

/** What to do where the server's certificate is not trusted, or is for another name. */
interface CertificateCures {
  untrusted: string;
  wrongName: string;
}

/** Whether the error could go away by reading the kubeconfig's CA again, after the CA has rotated. */
export function isUntrusted(error: unknown): boolean {
  return UNTRUSTED.test(codeOf(error)) || codeOf(error) === 'CERT_HAS_EXPIRED';
}

/** The cause and its cure, to follow "Cannot reach the server:". Undefined where the server simply does not answer. */
export function whyUnreachable(error: unknown, endpoint: Endpoint, cures: CertificateCures): string | undefined {
  const code = codeOf(error);
  const said = clip(messageOf(error).trim(), 600);
  // The SOCKS client marks its errors with the options that it was given.
  if (endpoint.proxy && (error instanceof ProxyFault || (error instanceof Error && 'options' in error)))
    return whyProxyFails(endpoint.proxy, said, error instanceof ProxyFault ? error.status : undefined);
  if (UNTRUSTED.test(code)) return `its certificate is not signed by a trusted CA (${said}). ${cures.untrusted}`;
  if (code === WRONG_NAME) return `${said}. ${cures.wrongName}`;
  if (code === 'CERT_HAS_EXPIRED')
    return "its certificate, or that of its CA, has expired. Check this machine's clock, and then renew the certificate.";
  if (code === 'CERT_NOT_YET_VALID') return "its certificate is not valid yet. Check this machine's clock.";
  if (/wrong version number|packet length too long/.test(said))
    return 'it does not speak TLS. Check the port, and whether the URL should begin with http://.';
  if (/alert (certificate|bad certificate|unknown ca)/.test(said))
    return 'it wants a client certificate that it trusts. Use a kubeconfig whose user has one.';
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN')
    return `its name cannot be resolved (${said}). Check the name, and whether you need a VPN or a proxy.`;
  if (!endpoint.proxy) return undefined;
  return `${said}. The request went through the proxy ${describeProxy(endpoint.proxy)}. ${checkProxy(endpoint.proxy)}`;
}

export function whyProxyFails(proxy: ChosenProxy, said: string, status: number | undefined): string {
  const subject = `the proxy ${describeProxy(proxy)}`;
  if (status === 407 || /Socks5 Authentication failed|no accepted authentication/.test(said)) {
    const problem = proxy.url.username
      ? 'does not accept the user name and password'
      : 'wants a user name and password';
    const form = `${proxy.url.protocol}//<user>:<password>@${proxy.url.host}`;
    return `${subject} ${problem} (${said}). Set ${proxy.setting} to ${form}, with both percent-encoded.`;
  }
  if (status) return `${subject} did not connect to the server (${said}). ${checkProxy(proxy)}`;
  if (said.includes('certificate'))
    return `${subject} has a certificate that Poolwarden cannot accept (${said}). Check the proxy's name. ${TRUST_IT}`;
  return `${subject} failed (${said}). ${checkProxy(proxy)}`;
}

function checkProxy({ setting }: ChosenProxy): string {
  const bypass = setting === PROXY_FIELD ? 'remove proxy-url' : "add the server's host to NO_PROXY";
  return `Check that the proxy is up and may reach the server, or ${bypass}.`;
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}
