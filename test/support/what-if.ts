import { addFile } from '../../cli/files/documents.ts';
import { WantedKinds } from '../../cli/files/wanted-kinds.ts';
import { reportJson } from '../../cli/what-if/formats.ts';
import { toManifest } from '../../cli/what-if/read-files.ts';
import { parseDeletion } from '../../cli/what-if/read-proposal.ts';
import {
  disruptionPolicies,
  kubeletConf,
  kubeletConfig,
  MCO,
  pool,
  poolNode,
} from '../../sandbox/objects/machine-config.ts';
import { FileReader } from '../../shared/cluster/file-reader.ts';
import { AdmissionBindings, AdmissionPolicies } from '../../shared/openshift/admission.ts';
import { Pods } from '../../shared/openshift/core.ts';
import { DisruptionBudgets } from '../../shared/openshift/disruption-budgets.ts';
import { readReport } from '../../shared/proposals/report/report.ts';
import { readSnapshot, SNAPSHOT_KINDS } from '../../shared/proposals/snapshot/take.ts';
import { scryptFor } from '../../shared/proposals/snapshot/tokens.ts';
import { Settings } from '../../shared/settings.ts';
import { clusterOf } from './memory.ts';

const GENERATED = { [`${MCO}/generated-by-controller-version`]: 'v1' };

export const textFile = (path, text = 'x', more = {}) => ({
  path,
  contents: { source: `data:,${encodeURIComponent(text)}` },
  ...more,
});
export const ignition = (parts, version = '3.2.0') => ({ config: { ignition: { version }, ...parts } });
export const withFiles = (...files) => ignition({ storage: { files } });

export const config = (name, spec, role = 'worker', metadata = {}) => ({
  apiVersion: `${MCO}/v1`,
  kind: 'MachineConfig',
  metadata: { name, labels: role ? { [`${MCO}/role`]: role } : {}, ...metadata },
  spec,
});
export const object = (apiVersion, kind, name, spec = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  spec,
});

const settings = (more) => {
  const file = kubeletConf({ maxPods: 250, nodeStatusUpdateFrequency: '10s', ...more });
  return { ...file, contents: { source: file.contents.source } };
};

/**
 * Pools master, worker and cnf with two nodes each, at rest. The targets are written out, so that they owe nothing to
 * the renderer. With `tuning`, a KubeletConfig of that name has these settings for worker.
 */
export function smallCluster({ release = '4.20.1', chrony = 'server a', tuning } = {}) {
  const chronyFile = textFile('/etc/chrony.conf', chrony, { mode: 420, overwrite: true });
  const generated = (name, role, more, metadata) =>
    config(name, withFiles(settings(more)), role, { annotations: GENERATED, ...metadata });
  const ownerReferences = [{ apiVersion: `${MCO}/v1`, kind: 'KubeletConfig', name: 'tuning', uid: 'u' }];
  const sources = [
    config('50-args', { kernelArguments: ['nosmt'] }),
    config('50-chrony', withFiles(chronyFile)),
    ...['master', 'worker', 'cnf'].map((role) => generated(`98-${role}-generated-kubelet`, role)),
    ...(tuning ? [generated('99-worker-generated-kubelet', 'worker', tuning, { ownerReferences })] : []),
  ];
  const annotations = { ...GENERATED, [`${MCO}/release-image-version`]: release };
  const ofPool = (name, roles, files, kernelArguments) => {
    const target = `rendered-${name}-1`;
    const made = pool(name, target);
    const source = sources
      .filter(({ metadata }) => roles.includes(metadata.labels[`${MCO}/role`]))
      .map(({ metadata }) => ({ name: metadata.name }));
    const spec = { ...ignition({ storage: { files } }, '3.4.0'), kernelArguments, osImageURL: 'os:1' };
    return [
      { ...made, spec: { ...made.spec, configuration: { name: target, source } } },
      config(target, spec, '', { annotations }),
      ...[0, 1].map((index) => poolNode(`${name}-${index}`, roles, target)),
    ];
  };
  const accepted = { observedGeneration: 1, conditions: [{ type: 'Success', status: 'True' }] };
  const policies = {
    files: [{ path: '/etc/free', actions: [{ type: 'None' }] }],
    sshkey: { actions: [{ type: 'None' }] },
  };
  return [
    ...sources,
    ...ofPool('master', ['master'], [settings()], []),
    ...ofPool('worker', ['worker'], [chronyFile, settings(tuning)], ['nosmt']),
    ...ofPool('cnf', ['worker', 'cnf'], [chronyFile, settings()], ['nosmt']),
    ...(tuning ? [{ ...kubeletConfig('tuning', 'worker', tuning), status: accepted }] : []),
    disruptionPolicies(policies),
    object('config.openshift.io/v1', 'Node', 'cluster'),
  ];
}

export const named = (objects, name) => objects.find(({ metadata }) => metadata.name === name);

/** The objects, with one of them changed in place by `edit`. */
export function edited(objects, name, edit) {
  const copy = structuredClone(objects);
  edit(named(copy, name));
  return copy;
}

/** The report of `what-if` with no process and no API server. */
export async function whatIfReport(
  cluster,
  objects,
  { base, deleted = [], isDump = false, viaSnapshot = false, minutesPerNode } = {},
) {
  const manifests = (list) => list.map((each) => toManifest(each, 'change.yaml', 'change.yaml'));
  const proposal = {
    objects: manifests(objects),
    base: base && manifests(base),
    deletions: deleted.map(parseDeletion),
    remarks: [],
  };
  const dump = new FileReader();
  for (const each of isDump ? cluster : []) dump.add({ origin: 'dump.yaml', object: each });
  const source = isDump ? dump : clusterOf(cluster);
  return readReport(proposal, viaSnapshot ? readBack(await snapshotOf(source)) : source, {
    context: null,
    minutesPerNode,
  });
}

/** The text that `poolwarden snapshot` prints, but with the cheapest hash, because the tests take thousands. */
export const snapshotOf = async (source) =>
  JSON.stringify((await readSnapshot(source, () => ({ ...scryptFor(0, 0), cost: 2, credentialCost: 4 }))).snapshot);

export function readBack(text) {
  const reader = new FileReader();
  const kinds = [...SNAPSHOT_KINDS, DisruptionBudgets, Pods, AdmissionPolicies, AdmissionBindings];
  const wanted = new WantedKinds(
    kinds.map((resource) => ({ resource })),
    new Settings({}),
  );
  addFile(reader, Buffer.from(text), 'snapshot.json', wanted);
  return reader;
}

/** What a person acts on in a report. */
export const verdictOf = ({ fails, pools }) => ({
  fails,
  pools: pools.map(({ name, forecast, exact, blockers }) => ({
    name,
    forecast,
    exact,
    blockers: blockers.map(({ reason }) => reason),
  })),
});

/** The same report as `-o json` prints it. Its pools are also there by name. */
export async function whatIf(...question) {
  const report = reportJson(await whatIfReport(...question));
  return { ...report, ...Object.fromEntries(report.pools.map((entry) => [entry.name, entry])) };
}

export const cluster = smallCluster();
export const tuned = smallCluster({ tuning: { maxPods: 500 } });
export const newChrony = config('50-chrony', withFiles(textFile('/etc/chrony.conf', 'server b')));
export const newArgument = config('60-new', { kernelArguments: ['quiet'] });

/** The cost for master, worker and cnf, such as "reboot". A question mark after it means that it is not exact. */
export const costs = (report) =>
  [report.master, report.worker, report.cnf].map(({ forecast, exact }) => {
    const cost = !forecast ? 'nothing' : { true: 'reboot', false: 'no reboot', null: 'unknown' }[forecast.reboot];
    return exact ? cost : `${cost}?`;
  });
export const said = ({ blockers, warnings }, reason) =>
  [...blockers, ...warnings]
    .filter((note) => note.reason === reason)
    .map(({ message }) => message)
    .join('\n');
