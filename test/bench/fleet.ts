import { createHash } from 'node:crypto';
import { condition, file, kubeletConf, pool, poolNode, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { RESTRICTED, SINGLE_NODE } from '../../sandbox/stand-ins/numa-operator.ts';
import { pathOf } from '../../shared/cluster/api.ts';

const noise = (seed, bytes) =>
  createHash('shake256', { outputLength: bytes / 2 })
    .update(seed)
    .digest('hex');

/** About 150 kB, in as many files and units as a real one has. */
export function fullConfig(name, topology) {
  const files = Array.from({ length: 50 }, (_, n) => file(`/etc/generated/${n}`, noise(`file ${n}`, 1600)));
  const config = renderedConfig(name, [...files, kubeletConf(topology)]);
  config.spec.config.systemd = {
    units: Array.from({ length: 35 }, (_, n) => ({
      name: `u${n}.service`,
      enabled: true,
      contents: noise(`unit ${n}`, 1000),
    })),
  };
  return config;
}

/** About 14 kB, most of it the list of images, as on a real node. */
export function fullNode(name, role, config) {
  const node = poolNode(name, ['worker', role], config);
  for (let n = 0; n < 12; n++) {
    node.metadata.labels[`example.com/label-${n}`] = noise(name + n, 16);
    node.metadata.annotations[`example.com/annotation-${n}`] = noise(name + n, 120);
  }
  const images = Array.from({ length: 50 }, (_, n) => ({
    names: [
      `registry.example.com/release/part@sha256:${noise(`i${n}`, 64)}`,
      `registry.example.com/release/part:${noise(`t${n}`, 20)}`,
    ],
    sizeBytes: 1e8,
  }));
  return {
    ...node,
    status: {
      images,
      conditions: ['Ready', 'MemoryPressure', 'DiskPressure', 'PIDPressure'].map((type) =>
        condition(type, type === 'Ready'),
      ),
    },
  };
}

/** The state that costs Poolwarden the most work. A change is pending, so both rendered configs are read and compared. */
export function pausedPool(name, nodes) {
  const from = `rendered-${name}-1`;
  const to = `rendered-${name}-2`;
  return [
    fullConfig(from, SINGLE_NODE),
    fullConfig(to, RESTRICTED),
    pool(name, from, { to, paused: true, nodes }),
    ...Array.from({ length: nodes }, (_, n) => fullNode(`${name}-${n}`, name, from)),
  ];
}

/** A node may be created with its status, which saves a request for each. */
export async function create(admin, objects) {
  for (const object of objects) {
    await (object.kind === 'Node'
      ? admin.api.call('POST', pathOf(await admin.resourceOf(object)), { body: object })
      : admin.apply(object));
  }
}
