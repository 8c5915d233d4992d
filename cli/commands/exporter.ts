import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import { Registry } from 'prom-client';
import { type App, answerProbes, listen } from '../../shared/http/server.ts';
import type { ErrorReason } from '../../shared/reasons.ts';
import { HOST, OWN_NAMESPACE, PORT } from '../../shared/settings.ts';
import { printable } from '../../shared/text.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';
import { metricsOf } from '../exporter/metrics.ts';
import { type Reading, readAgain } from '../exporter/reading.ts';

/**
 * Reads the cluster at a fixed interval, until SIGTERM or SIGINT. A scrape gets the result of the last reading, and
 * causes no request to the API server.
 */
export async function exporter(options: CommonOptions & { interval: number }): Promise<void> {
  const api = connect(options);
  const namespace = settings.get(OWN_NAMESPACE);
  const address = { host: settings.get(HOST), port: settings.get(PORT) };
  const stopping = new AbortController();
  // As PID 1, Node has no default handler for these.
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopping.abort());

  let reading: Reading = { pools: [] };
  let page = '';
  async function refresh(): Promise<void> {
    const before = reading;
    reading = await readAgain(api, namespace, before);
    page = await metricsOf(reading).metrics();
    if (reading.failure === before.failure) return;
    console.log(
      printable(reading.failure ? `Cannot read the cluster. ${reading.failure}` : 'The cluster can be read again.'),
    );
  }

  const app: App = new Hono();
  app.get('/metrics', (c) => c.body(page, 200, { 'content-type': Registry.PROMETHEUS_CONTENT_TYPE }));
  answerProbes(app);
  app.notFound((c) =>
    c.json({ reason: 'NoRoute' satisfies ErrorReason, message: 'The routes are GET /metrics and GET /health/*.' }, 404),
  );

  await refresh();
  const server = await listen(app, address);
  console.log(`Serving /metrics on port ${server.port}, from namespace ${namespace}.`);
  while (await sleep(options.interval * 1000, true, { signal: stopping.signal }).catch(() => false)) await refresh();
  await server.drain();
}
