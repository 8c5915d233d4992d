// Node can read certificates but cannot make them, and a fresh machine may have no openssl.
import { generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';
import { isIPv4 } from 'node:net';

const DAY_MS = 86_400_000;

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts) => der(0x30, ...parts);
const oid = (hex) => der(6, Buffer.from(hex, 'hex'));
const commonName = (name) => sequence(der(0x31, sequence(oid('550403'), der(12, name))));
const time = (days) =>
  der(23, `${new Date(Date.now() + days * DAY_MS).toISOString().replace(/\D/g, '').slice(2, 14)}Z`);
const ECDSA_SHA256 = sequence(oid('2a8648ce3d040302'));
const IS_CA = sequence(oid('551d13'), der(4, sequence(der(1, [255]))));

function altName(host) {
  if (host === '::1') return der(0x87, [...Array(15).fill(0), 1]);
  return isIPv4(host) ? der(0x87, host.split('.').map(Number)) : der(0x82, host);
}

/** With no `issuer` it is a CA. `days` are the start and the end of its validity, counted from now. */
export function certificate(name, { issuer, hosts = [name], days = [-1, 1] } = {}) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const signed = sequence(
    der(0xa0, der(2, [2])),
    der(2, [1], randomBytes(8)),
    ECDSA_SHA256,
    commonName(issuer?.name ?? name),
    sequence(...days.map(time)),
    commonName(name),
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(issuer ? sequence(oid('551d11'), der(4, sequence(...hosts.map(altName)))) : IS_CA)),
  );
  const whole = sequence(signed, ECDSA_SHA256, der(3, [0], sign('sha256', signed, issuer?.key ?? key)));
  return { name, key, cert: new X509Certificate(whole).toString() };
}
