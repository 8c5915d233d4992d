import { randomUUID } from 'node:crypto';
import { MCO, pool } from '../../sandbox/objects/machine-config.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { RESTRICTED, SINGLE_NODE } from '../../sandbox/stand-ins/numa-operator.ts';
import { watchAudit } from '../support/audit.ts';
import { podOn } from '../support/canary.ts';
import { crds } from '../support/conformance.ts';
import { memoryOf } from '../support/resident-memory.ts';
import { create, fullConfig, fullNode } from './fleet.ts';
import { accepted, inParallel, limitRow, ratioRow, sideBySide, timed } from './tools.ts';

const PODS_PER_NODE = 30;
const [FROM, TO] = ['rendered-gpu-1', 'rendered-gpu-2'];

/** About 2 kB. A third belong to DaemonSets, and have restarted with their node. */
function fullPod(node, n) {
  const pod = podOn(node, `workload-${n}`, n % 3 === 0 ? { kind: 'DaemonSet', restartCount: 3 } : {});
  const env = Array.from({ length: 20 }, (_, m) => ({ name: `SETTING_${m}`, value: randomUUID() }));
  const containers = [{ name: 'main', image: 'registry.example.com/shop/main:1', env }];
  return { ...pod, metadata: { ...pod.metadata, uid: randomUUID() }, spec: { ...pod.spec, containers } };
}

/** Straight into the sandbox's etcd, because the API server would need two requests for each pod, and many minutes. */
async function storePods({ controlPlane }, node) {
  const base64 = (text) => Buffer.from(text).toString('base64');
  const success = Array.from({ length: PODS_PER_NODE }, (_, n) => fullPod(node, n)).map((pod) => ({
    requestPut: { key: base64(`/registry/pods/apps/${pod.metadata.name}`), value: base64(JSON.stringify(pod)) },
  }));
  const answer = await fetch(`${controlPlane.etcdUrl}/v3/kv/txn`, {
    method: 'POST',
    body: JSON.stringify({ success }),
  });
  const text = await answer.text();
  if (!answer.ok) throw new Error(`etcd did not take the pods of ${node}: ${text}`);
}

/** A pool of this many nodes whose canary has just finished, and a function that has seen that. */
async function soakingPool(sandbox, count) {
  const { admin } = sandbox;
  await inParallel(count, 8, (n) => create(admin, [fullNode(`gpu-${n}`, 'gpu', FROM)]));
  await inParallel(count, 1, (n) => storePods(sandbox, `gpu-${n}`));
  const ofLast = `/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName=gpu-${count - 1}`;
  const arePodsServed = async () => (await admin.api.call('GET', ofLast)).items.length === PODS_PER_NODE;
  await waitFor('the pods', arePodsServed, 300_000);
  const gpu = pool('gpu', FROM, { to: TO, nodes: count });
  await admin.apply(fullConfig(FROM, SINGLE_NODE), fullConfig(TO, RESTRICTED), gpu);
  await admin.annotate(gpu, { 'poolwarden.dev/canary': '24h' });

  const fn = await sandbox.startFunction('pool-paused');
  const event = () => timed(() => accepted(fn.notify(gpu)));
  const noted = async () => JSON.parse((await admin.get(gpu)).metadata.annotations['poolwarden.dev/soak']);
  await event();
  const canary = fullNode((await noted()).node, 'gpu', TO);
  await admin.annotate(canary, { [`${MCO}/currentConfig`]: TO, [`${MCO}/desiredConfig`]: TO });
  await event();
  const seen = await noted();
  if (seen.stage !== 'soaking' || !seen.healthySince || seen.pods?.all !== PODS_PER_NODE)
    throw new Error(`The pool of ${count} nodes does not soak: ${JSON.stringify(seen)}`);
  return { fn, event };
}

/** Each size has an API server of its own, so that the two can be timed in turn. */
export async function soak(sandbox) {
  const second = await Sandbox.start(sandbox.binaries, crds());
  try {
    await second.install('hosted', 'numa');
    const [large, small] = [await soakingPool(sandbox, 2000), await soakingPool(second, 200)];
    const times = await sideBySide(5, 0, large.event, small.event);
    const audit = watchAudit(sandbox);
    await large.event();
    const lists = (await audit.requests()).filter(({ verb }) => verb === 'list');
    const podLists = lists.filter(({ objectRef }) => objectRef.resource === 'pods');
    return [
      ratioRow('An event of a soaking pool, 2,000 nodes / 200, with 30 pods each', ...times, 12),
      limitRow('  peak memory', memoryOf(large.fn, 'VmHWM'), 256, 'MiB'),
      limitRow('  nodes whose pods it lists', podLists.length, 95),
    ];
  } finally {
    await second.stop();
  }
}
