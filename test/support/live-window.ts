import { poolWithChanges } from '../../sandbox/objects/window.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { controllerClient } from '../../sandbox/sandbox.ts';
import { nodeControllerFor } from '../../sandbox/stand-ins/node-controller.ts';
import { prefixed } from './window.ts';

const DESIRED = 'machineconfiguration.openshift.io/desiredConfig';

/** A pool on the real API server, with a hasty stand-in for its node controller. */
export async function liveWindow(sandbox, name, nodeCount) {
  const { admin } = sandbox;
  const made = poolWithChanges(name, nodeCount);
  await admin.apply(...made.objects);
  const operator = await nodeControllerFor(sandbox, name);
  const account = await controllerClient(sandbox, 'openshift-machine-config-operator', 'machine-config-controller');
  const probe = { metadata: { annotations: { [DESIRED]: `rendered-${name}-${'f'.repeat(32)}` } } };
  const refusals = [`window of pool ${name} is closed`, `Pool ${name} is stopped`];
  const isRefused = (client = account) =>
    client.api
      .call('PATCH', `/api/v1/nodes/${name}-0?dryRun=All`, { body: probe, contentType: 'application/merge-patch+json' })
      .then(
        () => false,
        (error) => refusals.some((words) => error.message.includes(words)) || Promise.reject(error),
      );
  async function notSentTo(step) {
    const nodes = await Promise.all(made.nodes.map((node) => admin.get(node)));
    return nodes.flatMap(({ metadata }) => (metadata.annotations[DESIRED] === made.configs[step] ? [] : metadata.name));
  }
  return {
    ...made,
    operator,
    /** A client with the node controller's account. */
    account,
    isRefused,
    /** The guard reads pools from a cache, so this asks it until it has caught up. */
    guardIs: (state) => waitFor(`the guard to be ${state}`, async () => (await isRefused()) === (state === 'closed')),
    target: (step) => admin.patch(made.pool, { spec: { configuration: { name: made.configs[step] } } }),
    annotate: (annotations) => admin.annotate(made.pool, prefixed(annotations)),
    setPaused: (paused) => admin.patch(made.pool, { spec: { paused } }),
    isPaused: async () => (await admin.get(made.pool)).spec.paused,
    annotations: async () => (await admin.get(made.pool)).metadata.annotations ?? {},
    /** As `oc replace` does, with a manifest that has only these annotations. The operator's target is kept. */
    async replace(annotations) {
      const { metadata, spec, ...rest } = await admin.get(made.pool);
      const { paused: _, ...unpaused } = spec;
      const { resourceVersion, labels } = metadata;
      const own = { name, resourceVersion, labels, annotations: prefixed(annotations) };
      const path = `${await admin.path(made.pool)}?fieldManager=kubectl-replace`;
      await admin.api.call('PUT', path, { body: { ...rest, metadata: own, spec: unpaused } });
    },
    notSentTo,
    /** How many nodes have been sent to this config. */
    sentTo: async (step) => nodeCount - (await notSentTo(step)).length,
  };
}

/** A whole second, at least this far away. */
export const inSeconds = (seconds) => new Date(Math.ceil(Date.now() / 1000 + seconds) * 1000).toISOString();
