import { execFileSync } from 'node:child_process';
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { file, MCO, machineConfig, pool, poolNode, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { poolwarden } from '../support/cli.ts';
import { config, newArgument, object, smallCluster } from '../support/what-if.ts';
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

/** 50 pools of 40 nodes. They share 200 MachineConfigs of the role worker, and each has two of its own. */
export async function whatIfOnMany({ folder }) {
  const fileOf = (name) => {
    const { contents, ...rest } = file(`/etc/${name}`, name.repeat(1500).slice(0, 1500));
    return { ...rest, contents: { source: contents.source } };
  };
  const source = (name, role) => machineConfig(name, [fileOf(name)], {}, withRole(role));
  const common = Array.from({ length: 200 }, (_, n) => source(`${100 + n}-worker`, 'worker'));
  const pools = Array.from({ length: 50 }, (_, n) => `p${n}`).flatMap((name) => {
    const own = [source(`400-${name}`, name), source(`401-${name}`, name)];
    const names = [...common, ...own].map(({ metadata }) => metadata.name);
    const made = pool(name, `rendered-${name}`, { nodes: 40 });
    made.spec.configuration.source = names.map((each) => ({ name: each }));
    const nodes = Array.from({ length: 40 }, (_, n) => poolNode(`${name}-${n}`, ['worker', name], `rendered-${name}`));
    return [made, ...own, renderedConfig(`rendered-${name}`, names.map(fileOf)), ...nodes];
  });
  const [cluster, change] = ['many.json', 'change.json'].map((name) => join(folder, name));
  writeFileSync(cluster, JSON.stringify({ apiVersion: 'v1', items: [...common, ...pools], kind: 'List' }, null, 2));
  writeFileSync(
    change,
    JSON.stringify(machineConfig('99-new', [fileOf('new')], { kernelArguments: ['a'] }, withRole('worker'))),
  );

  const timing = (words, isRight) => () =>
    timed(async () => {
      const { json, stderr } = await poolwarden([...words, '-f', cluster, '-o', 'json']);
      if (json?.pools.filter(isRight).length !== 50) throw new Error(`${words[0]} gave a wrong answer: ${stderr}`);
    });
  const [ours, looking] = await sideBySide(
    5,
    1,
    timing(['what-if', change], ({ exact, forecast }) => exact && forecast?.reboot),
    timing(['pools'], ({ state }) => state === 'updated'),
  );
  return [ratioRow('what-if on 50 pools, 300 MachineConfigs and 2,000 nodes / pools', ours, looking, 3)];
}

/** Times `what-if` on the small cluster, for a proposal that reboots pool worker. */
function rebooting(folder, words) {
  const cluster = join(folder, 'small.json');
  writeFileSync(cluster, JSON.stringify(smallCluster()));
  return () =>
    timed(async () => {
      const { json, stderr } = await poolwarden(['what-if', ...words, '-f', cluster, '-o', 'json'], {
        PATH: process.env.PATH,
      });
      if (!json?.pools.some(({ forecast }) => forecast?.reboot))
        throw new Error(`what-if gave a wrong answer: ${stderr}`);
    });
}

export async function whatIfBesideLargeFile({ folder }) {
  const pullRequest = (name, megabytes) => {
    const root = join(folder, name);
    const git = (...args) =>
      execFileSync('git', ['-C', root, '-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args]);
    mkdirSync(root);
    writeFileSync(join(root, 'app.yaml'), dump(object('v1', 'Namespace', 'shop')));
    if (megabytes) {
      writeFileSync(join(root, 'data.json'), `[${'{"id":1},\n'.repeat(megabytes * 100_000)}{}]`);
      // Git itself reads a file again that is as new as its index.
      utimesSync(join(root, 'data.json'), 1, 1);
    }
    git('init', '-q');
    for (const message of ['the base', 'the change']) {
      git('add', '-A');
      git('commit', '-qm', message);
      writeFileSync(join(root, 'new.yaml'), dump(newArgument));
    }
    return rebooting(folder, [root, '--base-ref', 'HEAD~1']);
  };
  const [large, plain] = await sideBySide(11, 1, pullRequest('large', 200), pullRequest('plain', 0));
  return [ratioRow('what-if beside an unchanged file of 200 MB / without it', large, plain, 1.2)];
}

/** Each policy has a MachineConfig, a placement and a binding. The pull request changes one. */
export async function whatIfOnPolicies({ folder }) {
  const ACM = 'policy.open-cluster-management.io/v1';
  const policy = (name, kernelArguments) => {
    const objectDefinition = config(`60-${name}`, { kernelArguments });
    const inner = object(ACM, 'ConfigurationPolicy', name, {
      'object-templates': [{ complianceType: 'musthave', objectDefinition }],
    });
    const placing = { placementRef: { kind: 'Placement', name }, subjects: [{ kind: 'Policy', name }] };
    return [
      object(ACM, 'Policy', name, { 'policy-templates': [{ objectDefinition: inner }] }),
      object('cluster.open-cluster-management.io/v1beta1', 'Placement', name),
      { ...object(ACM, 'PlacementBinding', name), ...placing },
    ];
  };
  const pullRequest = (count) => {
    const [after, before] = ['nosmt', 'quiet'].map((argument) => {
      const side = join(folder, `${count}-${argument}`);
      mkdirSync(side);
      for (let n = 0; n < count; n++)
        writeFileSync(
          join(side, `${n}.yaml`),
          policy(`p${n}`, [n === 0 ? argument : 'a'])
            .map((each) => dump(each))
            .join('---\n'),
        );
      return side;
    });
    return rebooting(folder, [after, '--base', before]);
  };
  const [many, few] = await sideBySide(5, 1, pullRequest(3000), pullRequest(300));
  return [ratioRow('what-if on 3,000 ACM policies / on 300', many, few, 12)];
}
