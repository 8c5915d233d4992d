import { afterAll, afterEach, beforeAll } from 'vitest';
import { findBinaries } from '../../sandbox/binaries.ts';
import { Client } from '../../sandbox/client.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { poolwarden } from './cli.ts';
import { crds } from './conformance.ts';
import { emptyCluster } from './empty-cluster.ts';

/** Leaves out the Events of the API server itself, which now and then repairs its own Service as it starts. */
export async function eventsIn(admin) {
  const { items } = await admin.api.call('GET', '/api/v1/namespaces/default/events');
  return items.filter(({ metadata }) => metadata.managedFields?.[0].manager !== 'kube-apiserver');
}

/** One API server for the file, emptied after each test. */
export function useSandbox({ overlays = [], definitions = crds() } = {}) {
  const context = {
    sandbox: undefined,
    admin: undefined,
    start: (name, options) => context.sandbox.startFunction(name, options),
    cli: (args, env, input) => poolwarden(args, { KUBECONFIG: context.sandbox.kubeconfig, ...env }, input),
    as: async (account, namespace) => new Client(await context.sandbox.kubeconfigOf(account, namespace), account),
    events: () => eventsIn(context.admin),
    ledger: async () => {
      const { items } = await context.admin.api.call('GET', '/api/v1/namespaces/poolwarden/configmaps');
      return items.map((item) => ({
        configMap: { apiVersion: 'v1', kind: 'ConfigMap', ...item },
        ...JSON.parse(item.data['entry.json']),
      }));
    },
    /** Moves every time in the ledger back, as if that many minutes had passed. */
    async ageLedger(minutes) {
      const earlier = (key, value) =>
        ['at', 'since', 'expires'].includes(key) ? new Date(Date.parse(value) - minutes * 60_000).toISOString() : value;
      for (const { configMap, ...entry } of await context.ledger()) {
        await context.admin.patch(configMap, { data: { 'entry.json': JSON.stringify(entry, earlier) } });
      }
    },
    /** The results of a manual call. */
    async retry(fn, request) {
      context.token ??= await context.sandbox.retryToken();
      return JSON.parse((await fn.retry(context.token, request)).text).results;
    },
  };
  beforeAll(async () => {
    context.sandbox = await Sandbox.start(await findBinaries(process.env, console.log), definitions);
    context.admin = context.sandbox.admin;
    if (overlays.length > 0) await context.sandbox.install(...overlays);
  });
  afterEach(async () => {
    await context.sandbox.stopFunctions();
    await emptyCluster(context.admin);
  });
  afterAll(() => context.sandbox?.stop());
  return context;
}
