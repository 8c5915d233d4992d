import { setImmediate as settle } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { MAX_CONNECTIONS } from './connection/endpoint.ts';
import { RequestQueue, SLOW_START } from './exchange.ts';

const silence = Object.assign(new Error('no answer'), { wasSilent: true });

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout'] }));
afterEach(() => void vi.useRealTimers());

/** Queues three times as many requests as there are connections. `started` has the means to end those under way. */
async function crowded(afterMs = SLOW_START.ms) {
  const queue = new RequestQueue();
  const started = [];
  const request = () => new Promise((resolve, reject) => started.push({ resolve, reject }));
  const endings = Array.from({ length: 3 * MAX_CONNECTIONS }, () => queue.run(request).catch(() => 'failed'));
  vi.advanceTimersByTime(afterMs);
  await settle();
  return { queue, started, endings };
}

test('a new process begins with few connections, and takes more although nothing has been answered', async () => {
  const { started } = await crowded(SLOW_START.ms - 1);
  expect(started.length).toBe(SLOW_START.connections);
  vi.advanceTimersByTime(1);
  await settle();
  expect(started.length).toBe(MAX_CONNECTIONS);
});

test('a request, and so its time limit, starts only when a connection is free', async () => {
  const { started } = await crowded();
  expect(started.length).toBe(MAX_CONNECTIONS);
  started[0].resolve({});
  await settle();
  expect(started.length).toBe(MAX_CONNECTIONS + 1);
});

test('when the server has gone silent, the waiting requests fail with the first, and a later one is still tried', async () => {
  const { queue, started, endings } = await crowded();
  started[0].reject(silence);
  expect(new Set(await Promise.all(endings.slice(MAX_CONNECTIONS)))).toEqual(new Set(['failed']));
  expect([started.length, await queue.run(async () => 'answered')]).toEqual([MAX_CONNECTIONS, 'answered']);
});

test('one silent request among answered ones fails alone', async () => {
  const { started } = await crowded();
  started[1].resolve({});
  await settle();
  started[0].reject(silence);
  await settle();
  expect(started.length).toBe(MAX_CONNECTIONS + 2);
});
