import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { certificate } from '../support/certificates.ts';

/** The CA that signs the proxy's certificate, and the file from which the functions read it. */
export class ProxyCa {
  #made = 0;

  constructor(folder) {
    this.file = join(folder, 'proxy-ca.crt');
  }

  /** Makes a new CA and puts it in the file. Returns a key and a certificate for the proxy, signed by that CA. */
  replace() {
    const issuer = certificate(`proxy CA ${this.#made++}`);
    // The kubelet also replaces a pod's CA file in one step, so that nobody reads half of it.
    writeFileSync(`${this.file}.new`, issuer.cert);
    renameSync(`${this.file}.new`, this.file);
    const { key, cert } = certificate('127.0.0.1', { issuer });
    return { key, cert };
  }
}
