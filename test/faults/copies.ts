import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { functionNames } from '../../functions/index.ts';
import { tokenFileOf, tokenOf } from '../support/tokens.ts';

/** Two copies of each function behind the proxy. One that was killed is started again when it is next needed. */
export class Copies {
  running = new Map();
  /** The tokens that were replaced. The proxy answers 401 to them. */
  revoked = new Set();

  constructor(sandbox, proxy, caFile, env = {}) {
    Object.assign(this, { sandbox, proxy, caFile, env });
  }

  async get(name, copy) {
    const id = `${name} ${copy}`;
    const known = this.running.get(id);
    // While we waited for `known`, another caller may have started the new process already.
    if ((await known)?.child.process.killed !== false && this.running.get(id) === known) {
      this.running.set(id, this.#start(name));
    }
    return this.running.get(id);
  }

  async #start(name) {
    const KUBECONFIG = await this.sandbox.kubeconfigOf(`poolwarden-${name}`, 'poolwarden', this.proxy.url);
    const config = JSON.parse(readFileSync(KUBECONFIG, 'utf8'));
    config.clusters[0].cluster['certificate-authority'] = this.caFile;
    writeFileSync(KUBECONFIG, JSON.stringify(config));
    return this.sandbox.startFunction(name, { env: { ...this.env, KUBECONFIG } });
  }

  async alive() {
    return (await Promise.all(this.running.values())).filter(({ child }) => !child.process.killed);
  }

  /** Sweeps with the first copy of the function, which must succeed at the first try. */
  async sweep(name) {
    const { status, text } = await (await this.get(name, 0)).sweep();
    expect(status, `the sweep of ${name} ${text}`).toBe(202);
  }

  sweepAll(names = functionNames) {
    return Promise.all(names.map((name) => this.sweep(name)));
  }

  /** Kills the copy that sent a request with this header. */
  async kill(authorization) {
    const all = await Promise.all(this.running.values());
    await all.find((fn) => authorization === `Bearer ${tokenOf(fn)}`)?.child.stop();
  }

  async rotateToken(fn) {
    const fresh = await this.sandbox.admin.mintToken('poolwarden', `poolwarden-${fn.name}`);
    this.revoked.add(`Bearer ${tokenOf(fn)}`);
    writeFileSync(tokenFileOf(fn), fresh);
  }
}
