import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { BodyReader } from './body.ts';

const MIB = Buffer.alloc(1024 * 1024, 'x');

function begin(bodies, ...chunks) {
  const request = Object.assign(new EventEmitter(), { headers: {} });
  const ending = bodies.read(request).then(
    ({ length }) => length,
    ({ reason }) => reason,
  );
  for (const chunk of chunks) request.emit('data', chunk);
  return { request, end: () => request.emit('end') && ending };
}

test('past 24 MiB in hand the oldest bodies are refused, and the newest are read whole', async () => {
  const bodies = new BodyReader();
  const started = Array.from({ length: 10 }, () => begin(bodies, MIB, MIB, MIB));
  expect(await Promise.all(started.map(({ end }) => end()))).toEqual([
    ...Array(3).fill('TooBusy'),
    ...Array(7).fill(3 * MIB.length),
  ]);
});

test('a body that has ended, or was cut off, holds nothing', async () => {
  const bodies = new BodyReader();
  const slow = begin(bodies, MIB);
  for (let count = 0; count < 20; count++) {
    await begin(bodies, MIB, MIB).end();
    begin(bodies, MIB, MIB).request.emit('error', new Error('aborted'));
  }
  expect(await slow.end()).toBe(MIB.length);
});

test('empty bodies and tiny chunks count for the memory that they really take', async () => {
  const bodies = new BodyReader();
  const [oldest] = Array.from({ length: 2000 }, () => begin(bodies));
  const trickle = begin(new BodyReader());
  for (let count = 0; count < 100_000; count++) trickle.request.emit('data', MIB.subarray(0, 1));
  expect([await oldest.end(), await trickle.end()]).toEqual(['TooBusy', 'TooBusy']);
});
