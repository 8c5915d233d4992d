import { Hono } from 'hono';
import { expect, test } from 'vitest';
import { headOfPost, stalledRequest } from '../../test/support/stalled-request.ts';
import { BodyReader } from './body.ts';
import { listen } from './server.ts';

function start(arrivalLimitMs?) {
  const bodies = new BodyReader();
  const app = new Hono().post('/', async (c) =>
    c.text(await bodies.read(c.env.incoming).catch(({ reason }) => reason)),
  );
  return listen(app, { host: '127.0.0.1', port: 0 }, arrivalLimitMs);
}

// Node's own check comes every 30 s, so with it these would not end within their time limit.
test.each([
  ['head', 'POST / HT'],
  ['body', `${headOfPost(9)}half`],
])('a request that stalls in its %s is ended at the limit, or by a drain', { timeout: 15_000 }, async (_, text) => {
  const impatient = await start(100);
  expect(await stalledRequest(impatient.port, text).answer).toMatch(/^HTTP\/1.1 408/);
  await impatient.drain();

  const draining = await start();
  const stalled = stalledRequest(draining.port, text);
  await stalled.sent;
  await fetch(`http://127.0.0.1:${draining.port}`, { method: 'POST', body: 'whole' });
  await draining.drain();
  expect(await stalled.answer).toBe('');
});

test('a drain answers the request in hand, and takes no further one on that connection', async () => {
  let answered = 0;
  let drained;
  const app = new Hono().get('/', (c) => {
    drained ??= server.drain();
    return c.text(String(++answered));
  });
  const server = await listen(app, { host: '127.0.0.1', port: 0 });
  const request = 'GET / HTTP/1.1\r\nhost: function\r\n\r\n';
  const { socket, answer } = stalledRequest(server.port, request);
  socket.on('data', () => setTimeout(() => socket.write(request), 20));
  expect([(await answer).match(/200 OK/g).length, await drained, answered]).toEqual([1, undefined, 1]);
});
