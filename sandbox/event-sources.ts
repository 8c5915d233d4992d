import { setMaxListeners } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { labelSelector, matches, selectorQuery } from '../shared/openshift/selectors.ts';
import { DEFAULT_NAMESPACE } from '../shared/settings.ts';
import { Client } from './client.ts';
import { type Manifest, manifest, type Reference, ref } from './manifest.ts';
import { changeEvent, type RunningFunction } from './running-function.ts';
import type { Sandbox } from './sandbox.ts';
import { strings } from './stand-ins/reading.ts';

const sink = z.object({ ref: z.object({ name: z.string() }) });
const pingSpec = z.object({ sink, schedule: z.string().regex(/^\*\/\d+ /) });
const watched = z.object({ apiVersion: z.string(), kind: z.string(), selector: labelSelector.optional() });
const sourceSpec = z.object({
  sink,
  serviceAccountName: z.string(),
  namespaceSelector: labelSelector.optional(),
  resources: z.array(watched),
});
const watchEvent = z.object({ type: z.enum(['ADDED', 'MODIFIED', 'DELETED']), object: manifest });

const VERBS = { ADDED: 'add', MODIFIED: 'update', DELETED: 'delete' } as const;
const RETRIED = [404, 413, 425, 429, 502, 503, 504];
const WAITS_MS = [0, 100, 200, 400, 800, 1600];

/** A stand-in for Knative Eventing. It runs the watches and timers of the installed sources, under their accounts. */
export class EventSources {
  /** The number of events that are being delivered. */
  pending = 0;
  private readonly sandbox: Sandbox;
  private readonly stopping = new AbortController();

  constructor(sandbox: Sandbox) {
    this.sandbox = sandbox;
    setMaxListeners(0, this.stopping.signal);
  }

  async connect(fn: RunningFunction): Promise<void> {
    const ofKind = (kind: string): Manifest[] => this.sandbox.manifests.filter((object) => object.kind === kind);
    for (const spec of ofKind('ApiServerSource').map((source) => sourceSpec.parse(source.spec))) {
      if (spec.sink.ref.name !== fn.name) continue;
      for (const resource of spec.resources) await this.watch(spec, resource, fn);
    }
    for (const spec of ofKind('PingSource').map((source) => pingSpec.parse(source.spec))) {
      if (spec.sink.ref.name !== fn.name) continue;
      const timer = setInterval(() => fn.sweep().catch(() => {}), Number.parseInt(spec.schedule.slice(2), 10) * 60_000);
      this.stopping.signal.addEventListener('abort', () => clearInterval(timer));
    }
  }

  stop(): void {
    this.stopping.abort();
  }

  private async watch(
    spec: z.output<typeof sourceSpec>,
    { selector, ...kind }: z.output<typeof watched>,
    fn: RunningFunction,
  ): Promise<void> {
    const kubeconfig = await this.sandbox.kubeconfigOf(spec.serviceAccountName);
    const client = new Client(kubeconfig, 'adapter');
    const scope = spec.namespaceSelector
      ? spec.namespaceSelector.matchLabels['kubernetes.io/metadata.name']
      : DEFAULT_NAMESPACE;
    // Like the real adapter, the stand-in sends no event for the objects that already exist.
    const stream = await client.watch(kind, scope, (selector && selectorQuery(selector)) ?? '');
    this.stopping.signal.addEventListener('abort', () => stream.destroy());

    let queue = Promise.resolve();
    const lines = createInterface(stream).on('error', () => {});
    lines.on('line', (line) => {
      const event = watchEvent.safeParse(JSON.parse(line)).data;
      if (!event) return;
      this.pending++;
      const handle = async (): Promise<void> => {
        if (await this.isInSelectedNamespace(spec, event.object))
          await this.deliver(fn, VERBS[event.type], event.object);
      };
      queue = queue.then(handle).finally(() => this.pending--);
    });
  }

  /** Knative restarts the adapter with the list of selected namespaces. The stand-in checks each event instead. */
  private async isInSelectedNamespace(
    { namespaceSelector }: z.output<typeof sourceSpec>,
    { metadata }: Reference,
  ): Promise<boolean> {
    if (!namespaceSelector || !metadata.namespace) return true;
    const namespace = ref({ apiVersion: 'v1', kind: 'Namespace' }, metadata.namespace);
    const found = await this.sandbox.admin.get(namespace).catch(() => undefined);
    return !!found && matches(namespaceSelector, strings.parse(found.metadata.labels));
  }

  private async deliver(fn: RunningFunction, verb: string, object: Reference): Promise<void> {
    const event = changeEvent(object, verb);
    for (const wait of WAITS_MS) {
      await sleep(wait);
      if (this.stopping.signal.aborted) return;
      const answer = await fn.post(event).catch(() => undefined);
      if (answer && !RETRIED.includes(answer.status)) return;
    }
  }
}
