import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { isIP } from 'node:net';
import { delimiter, join } from 'node:path';
import tls, { type ConnectionOptions, checkServerIdentity, createSecureContext, type PeerCertificate } from 'node:tls';
import { distinct } from '../../data.ts';
import { messageOf } from '../../errors.ts';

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

/** Where the Linux distributions and macOS keep their bundle. The first that exists counts. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/pki/tls/cacert.pem',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs'];

/**
 * The CAs that `oc` finds, and Node's own. Those must be listed too, because Node drops them when it is given any CA.
 */
function systemCas(env: NodeJS.ProcessEnv): string[] {
  const bundles = env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : BUNDLES;
  const folders = env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : FOLDERS;
  // Node 22.15 and later can read the keychain of macOS, and say what an option such as --use-openssl-ca added.
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  const texts = [
    bundles.map(textOf).find(Boolean) ?? '',
    ...folders.flatMap(filesIn).map(textOf),
    textOf(env.NODE_EXTRA_CA_CERTS ?? ''),
    ...(getCACertificates?.('default') ?? tls.rootCertificates),
    ...(process.platform === 'linux' ? [] : (getCACertificates?.('system') ?? [])),
  ];
  // One by one, so that a damaged certificate does not hide those after it.
  return distinct(
    texts.flatMap((text) => text.match(/-----BEGIN [A-Z ]*CERTIFICATE-----[^-]+-----END [A-Z ]+-----/g) ?? []),
  );
}

/** As with `oc`, what cannot be read adds nothing. */
function textOf(file: string): string {
  try {
    return statSync(file).isFile() ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
