import { type Context, Hono } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { Counter, Histogram, Registry } from 'prom-client';
import * as z from 'zod';
import type { Api } from '../cluster/api.ts';
import { parseJson } from '../data.ts';
import { Engine } from '../engine/engine.ts';
import type { KnativeFunction } from '../engine/function.ts';
import { isWellFormedKey } from '../engine/function.ts';
import type { FinishedRun } from '../engine/key-run.ts';
import { firstFailure, type Report } from '../engine/report.ts';
import type { Runtime } from '../engine/runtime.ts';
import { firstIssue, PoolwardenError } from '../errors.ts';
import { isObjectName, kindId } from '../openshift/meta.ts';
import type { ErrorReason } from '../reasons.ts';
import { OWN_NAMESPACE } from '../settings.ts';
import { clip, printable } from '../text.ts';
import { authorize, FUNCTION_HEADER } from './authenticate.ts';
import { BodyReader } from './body.ts';
import { type Delivery, parseDelivery } from './cloud-event.ts';
import { type App, answerProbes } from './server.ts';

/** A longer error body panics Knative's dispatcher when a dead-letter sink is set. */
const MAX_ERROR_BYTES = 767;
/** A pod's name is a prefix and a node's, which alone may have 253 characters. */
const MAX_EVENT_NAME = 300;

// Any other error is answered with 503. An ApiServerSource retries an event after a 503, but drops it after a 500.
const STATUSES: Record<string, ContentfulStatusCode> = {
  BadRequest: 400,
  BadToken: 401,
  MayNotInvoke: 403,
  NoRoute: 404,
  TooLarge: 413,
  TooBusy: 429,
} satisfies Partial<Record<ErrorReason, ContentfulStatusCode>>;

// Strict, unlike data from the cluster: a misspelt `dryrun` must not become a real run.
const retryRequest = z.strictObject({
  name: z.string().optional(),
  dryRun: z.boolean().optional(),
  force: z.boolean().optional(),
});

export function createApp(fn: KnativeFunction, runtime: Runtime, api: Api): { app: App; engine: Engine } {
  const { log, clock } = runtime;
  const namespace = runtime.settings.get(OWN_NAMESPACE);
  const metrics = new Metrics();
  const engine = new Engine(runtime, fn.routes, { looksAgain: true, onRunFinished: (run) => metrics.countRun(run) });
  const bodies = new BodyReader();
  const app: App = new Hono();

  app.on('POST', ['/', '/retry'], async (c, next) => {
    const startedAt = clock.elapsedMs();
    await next();
    metrics.countRequest(c.req.path, c.res.status, (clock.elapsedMs() - startedAt) / 1000);
  });

  app.post('/', async (c) => {
    const { incoming } = c.env;
    const delivery = parseDelivery((name) => incoming.headers[name]?.toString(), await bodies.read(incoming));
    const failure = firstFailure(await deliver(delivery, fn, engine));
    if (failure) return refuse(c, failure.reason, `${failure.rule} ${failure.key}: ${failure.message}`);
    return c.body(null, 202);
  });

  app.post('/retry', async (c) => {
    const user = await authorize(api, c.req.header('authorization'), { name: fn.name, namespace });
    if ((c.req.header(FUNCTION_HEADER) ?? fn.name) !== fn.name) {
      throw new PoolwardenError(
        'BadRequest',
        `This URL leads to ${fn.name}, but the request is for another function. Check the URL.`,
      );
    }
    // The body is read only after the token is accepted, so that an unknown caller cannot make the function hold one.
    const body = (await bodies.read(c.env.incoming)).trim();
    const json = body === '' ? {} : parseJson(body);
    if (json === undefined) throw new PoolwardenError('BadRequest', 'The body is not valid JSON.');
    const { data, error } = retryRequest.safeParse(json);
    if (error) throw new PoolwardenError('BadRequest', `Expected {name, dryRun, force}: ${firstIssue(error)}.`);
    if (data.name !== undefined && !isWellFormedKey(data.name, fn.routes)) {
      throw new PoolwardenError('BadRequest', 'The field "name" in the body is not the name of a Kubernetes object.');
    }

    log.info({ user, ...data }, 'manual retry');
    const report = await engine.runByHand(data);
    return c.json(report, firstFailure(report) ? 503 : 200);
  });

  answerProbes(app);
  app.get('/metrics', async (c) =>
    c.body(await metrics.registry.metrics(), 200, { 'content-type': metrics.registry.contentType }),
  );

  app.notFound((c) =>
    refuse(c, 'NoRoute' satisfies ErrorReason, 'The routes are POST /, POST /retry, GET /health/* and GET /metrics.'),
  );
  app.onError((error, c) => {
    const reason: ErrorReason = error instanceof PoolwardenError ? error.reason : 'InternalError';
    if (reason in STATUSES) log.warn({ reason, error: clip(printable(error.message), 500) }, 'request refused');
    else log.error({ reason, err: error }, 'request failed');
    return refuse(c, reason, error.message);
  });
  return { app, engine };
}

async function deliver(delivery: Delivery, fn: KnativeFunction, engine: Engine): Promise<Report> {
  if (delivery.type === 'tick') return engine.sweep(fn.name);
  if (delivery.type === 'other') return { results: [] };
  const { name, namespace } = delivery.object;
  const trigger = fn.triggers.find(({ resource }) => kindId(resource) === kindId(delivery.object))?.resource;
  // Other kinds have looser names, such as a role's with colons, but none has a slash.
  const isValid = (value: string): boolean => (trigger ? isObjectName(value, MAX_EVENT_NAME) : !value.includes('/'));
  if (!isValid(name) || (namespace && !isValid(namespace))) {
    const shown = JSON.stringify(clip(isValid(name) ? namespace : name, 100));
    throw new PoolwardenError('BadRequest', `${shown} is not the name of a Kubernetes object.`);
  }
  return trigger ? engine.handleEvent({ resource: trigger, name, namespace }) : { results: [] };
}

function refuse(c: Context, reason: string, message: string): Response {
  const status = STATUSES[reason] ?? 503;
  if (status === 401) c.header('www-authenticate', 'Bearer');
  if (status === 429) c.header('retry-after', '1');
  const shown = printable(message);
  let room = MAX_ERROR_BYTES;
  const body = (): { reason: string; message: string } => ({ reason, message: clip(shown, room) });
  // Escaping can double the length.
  while (Buffer.byteLength(JSON.stringify(body())) > MAX_ERROR_BYTES) room -= 32;
  return c.json(body(), status);
}

/** No label holds a key or anything else that a caller chooses. */
class Metrics {
  readonly registry = new Registry();
  private readonly runs = new Counter({
    name: 'poolwarden_runs_total',
    help: 'How often a rule has checked one object.',
    labelNames: ['rule', 'outcome', 'reason'],
    registers: [this.registry],
  });
  private readonly writes = new Counter({
    name: 'poolwarden_writes_total',
    help: 'Writes made to the cluster. Events and the records that Poolwarden keeps for itself are not counted.',
    labelNames: ['rule', 'verb', 'kind'],
    registers: [this.registry],
  });
  private readonly requests = new Histogram({
    name: 'poolwarden_request_duration_seconds',
    help: 'Time to answer an event or a manual call.',
    labelNames: ['route', 'status'],
    buckets: [0.01, 0.05, 0.25, 1, 5, 30],
    registers: [this.registry],
  });

  countRun({ result: { rule, outcome, reason, writes }, wasEnforced }: FinishedRun): void {
    this.runs.inc({ rule, outcome, reason });
    if (wasEnforced) for (const { verb, kind } of writes) this.writes.inc({ rule, verb, kind });
  }

  countRequest(route: string, status: number, seconds: number): void {
    this.requests.observe({ route, status }, seconds);
  }
}
