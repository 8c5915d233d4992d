import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { MCO } from '../../sandbox/objects/core.ts';
import { renderedConfig } from '../../sandbox/objects/layering.ts';
import { file, machineConfig, pool, poolNode } from '../../sandbox/objects/machine-config.ts';
import { poolwarden } from '../support/cli.ts';
import { ratioRow, sideBySide, timed } from './tools.ts';

const POOLS = 20;
const CONFIGS_EACH = 100;
const withRole = (role) => ({ labels: { [`${MCO}/role`]: role } });

/** A pool at rest, whose sources each have one file of 1.5 kB. */
function settledPool(name) {
  const target = `rendered-${name}`;
  const files = Array.from({ length: CONFIGS_EACH }, (_, n) => {
    const { contents, ...rest } = file(`/etc/${name}/${n}`, `${n}`.repeat(1500).slice(0, 1500));
    return { ...rest, contents: { source: contents.source } };
  });
  const sources = files.map((each, n) => machineConfig(`${100 + n}-${name}`, [each], {}, withRole(name)));
  const made = pool(name, target);
  made.spec.configuration.source = sources.map(({ metadata }) => ({ name: metadata.name }));
  const nodes = [0, 1].map((n) => poolNode(`${name}-${n}`, ['worker', name], target));
  return [made, ...sources, renderedConfig(target, files), ...nodes];
}

export async function whatIf({ folder }) {
  const cluster = join(folder, 'cluster.yaml');
  const change = join(folder, 'change.yaml');
  const items = Array.from({ length: POOLS }, (_, n) => settledPool(`p${n}`)).flat();
  writeFileSync(cluster, dump({ apiVersion: 'v1', items, kind: 'List' }, { noRefs: true }));
  // A worker config reaches every pool, so each is rendered twice.
  writeFileSync(
    change,
    dump(machineConfig('99-new', [file('/etc/new', 'x')], { kernelArguments: ['a'] }, withRole('worker'))),
  );

  const timing = (words, isRight) => () =>
    timed(async () => {
      const { json, stderr } = await poolwarden([...words, '-f', cluster, '-o', 'json']);
      if (!json || !isRight(json)) throw new Error(`${words[0]} gave a wrong answer: ${stderr}`);
    });
  const [ours, plan] = await sideBySide(
    7,
    1,
    timing(
      ['what-if', change],
      ({ pools }) => pools.filter(({ exact, forecast }) => exact && forecast?.reboot).length === POOLS,
    ),
    timing(['plan'], ({ results }) => results.length >= POOLS),
  );
  return [ratioRow('what-if on 20 pools of 100 MachineConfigs / plan -f', ours, plan, 2)];
}
