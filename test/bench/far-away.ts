import { namespace } from '../../sandbox/objects/machine-config.ts';
import { poolwarden } from '../support/cli.ts';
import { having, nodes, rollingPool } from '../support/rolling-pool.ts';
import { config, smallCluster } from '../support/what-if.ts';
import { fullConfig } from './fleet.ts';
import { startLink } from './link.ts';
import { inParallel } from './tools.ts';

// The commands, from a laptop that is far from the cluster.

async function overLink(sandbox, options, words, input?) {
  const link = await startLink(sandbox, options);
  const { controlPlane } = sandbox;
  const KUBECONFIG = controlPlane.kubeconfig('far-away', controlPlane.adminToken, link.url);
  const start = performance.now();
  const { json, stderr } = await poolwarden([...words, '-o', 'json'], { KUBECONFIG }, input);
  link.close();
  const result = `${((performance.now() - start) / 1000).toFixed(1)} s, ${Math.round(link.bytes / 1000)} kB`;
  if (!json?.pools) throw new Error(`${words[0]} failed: ${JSON.stringify(json)} ${stderr}`);
  return { pools: json.pools, result };
}

export async function whatIfOnSlowLink(sandbox) {
  await sandbox.admin.apply(...smallCluster());
  await inParallel(100, 4, (n) => sandbox.admin.apply(fullConfig(`rendered-worker-old-${n}`, { maxPods: n })));
  const change = JSON.stringify(config('60-new', { kernelArguments: ['quiet'] }));
  const { pools, result } = await overLink(sandbox, { bitsPerSecond: 10e6 }, ['what-if', '-'], change);
  if (!pools.some(({ exact, forecast }) => exact && forecast?.reboot)) throw new Error('what-if foresaw no reboot');
  return [{ measure: 'what-if at 10 Mbit/s, 100 old rendered configs', result, reach: '' }];
}

export async function spentBudgets(sandbox) {
  const { admin } = sandbox;
  const count = 1000;
  await admin.apply(...rollingPool(nodes(2)), namespace('apps'));
  await inParallel(count, 4, (n) => {
    const metadata = { name: `app-${n}`, namespace: 'apps', labels: { app: `app-${n}` } };
    const spec = { nodeName: 'w-0', containers: [{ name: 'app', image: 'app' }] };
    const status = {
      disruptionsAllowed: 0,
      currentHealthy: 1,
      desiredHealthy: 1,
      expectedPods: 1,
      observedGeneration: 1,
    };
    return admin.apply(
      { apiVersion: 'v1', kind: 'Pod', metadata, spec, status: { phase: 'Running', ...having('Ready', true).status } },
      {
        apiVersion: 'policy/v1',
        kind: 'PodDisruptionBudget',
        metadata,
        spec: { minAvailable: 1, selector: { matchLabels: metadata.labels } },
        status,
      },
    );
  });
  const { pools, result } = await overLink(sandbox, { delayMs: 200 }, ['pools']);
  const { length } = pools[0].warnings.filter(({ reason }) => reason === 'DrainBlocked');
  if (length !== count) throw new Error(`pools named ${length} budgets`);
  return [{ measure: 'pools at 200 ms, 1,000 spent disruption budgets', result, reach: '' }];
}
