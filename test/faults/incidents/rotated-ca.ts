import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { exchange } from '../../../shared/cluster/exchange.ts';

/**
 * While events are delivered, the proxy gets a certificate from a new CA and the CA file is replaced. A function that
 * is already running must go on without a restart: the sweep that follows has to succeed at the first try.
 */
export function rotatedCa({ pick, random }, { ca, proxy, copies }) {
  const phase = pick([0, 1, 2, 3]);
  const delayMs = random() * 100;
  let startedWithOldCa;
  return {
    phase,
    async begin() {
      startedWithOldCa = await copies.alive();
    },
    async duringEvents() {
      await sleep(delayMs);
      const oldCa = readFileSync(ca.file);
      proxy.replaceCertificate(ca.replace());
      const withOldCa = exchange(new URL(proxy.url), { ca: oldCa, agent: false }, undefined, 30_000);
      await expect(withOldCa, 'a request that trusts only the old CA').rejects.toMatchObject({
        code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
      });
    },
    async finish() {
      const swept = await Promise.all(startedWithOldCa.map(({ name }) => copies.get(name, 0)));
      const survivors = swept.filter((fn) => startedWithOldCa.includes(fn));
      expect(survivors.length, 'functions that started with the old CA, and swept with the new').toBeGreaterThan(0);
    },
  };
}
