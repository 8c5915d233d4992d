import { readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import tls from 'node:tls';
import { distinct } from '../../data.ts';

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
export function systemCas(env: NodeJS.ProcessEnv): string[] {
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
