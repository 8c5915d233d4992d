import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity, createSecureContext, type PeerCertificate } from 'node:tls';
import { messageOf } from '../../errors.ts';
import { systemCas } from './system-cas.ts';

export interface TlsSettings {
  /** Without one, the system's CAs are trusted. */
  ca?: string;
  cert?: string;
  key?: string;
  /** The name that the certificate must hold, in place of the host's. */
  serverName?: string;
  isInsecure?: boolean;
}

export const WRONG_NAME = 'ERR_TLS_CERT_ALTNAME_INVALID';

export function tlsOptions(host: string, settings: TlsSettings, env: NodeJS.ProcessEnv): ConnectionOptions {
  const { ca, cert, key, isInsecure } = settings;
  const name = settings.serverName || host;
  if (ca !== undefined && !isInsecure && !ca.includes('CERTIFICATE-----'))
    throw new Error('the certificate-authority holds no PEM certificate. Correct it, or log in again.');
  if (cert && !key) throw new Error('the client certificate has no key. Add client-key to the kubeconfig.');
  try {
    return {
      // Made once, as reading the system's CAs for each connection is slow.
      secureContext: createSecureContext({ ca: isInsecure ? undefined : (ca ?? systemCas(env)), cert, key }),
      // TLS does not allow an IP address as the server name.
      servername: isIP(name) ? '' : name,
      checkServerIdentity: (_, certificate) => checkName(name, certificate),
      ...(isInsecure && { rejectUnauthorized: false }),
    };
  } catch (error) {
    throw new Error(`the client certificate and its key cannot be used (${messageOf(error)}). Log in again.`, {
      cause: error,
    });
  }
}

/** Some Node releases refuse every certificate for an IPv6 address, so OpenSSL compares addresses. */
function checkName(name: string, certificate: PeerCertificate): Error | undefined {
  const holdsName = isIP(name)
    ? new X509Certificate(certificate.raw).checkIP(name)
    : !checkServerIdentity(name, certificate);
  if (holdsName) return undefined;
  const names = certificate.subjectaltname?.replace(/DNS:|IP Address:/g, '') ?? 'no host name';
  return Object.assign(new Error(`its certificate is for ${names}, and not for ${name}`), { code: WRONG_NAME });
}
