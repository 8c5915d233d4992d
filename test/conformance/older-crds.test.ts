import { expect, test } from 'vitest';
import { condition, imageNamed, pool } from '../../sandbox/objects/machine-config.ts';
import { numaOperator, numaStatus } from '../../sandbox/stand-ins/numa-operator.ts';
import { watchAudit } from '../support/audit.ts';
import { crds } from '../support/conformance.ts';
import { layeredPool } from '../support/layered-pool.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({
  overlays: ['numa'],
  definitions: crds('numaresourcesoperators-4.15.yaml', 'machineosbuilds-4.17.yaml', 'machineosconfigs-4.17.yaml'),
});

test('4.15: a stale toleration and a stale period are corrected in one status write', async () => {
  const cnf = pool('cnf', 'rendered-cnf-1');
  const stale = numaStatus('4.15', ['cnf'], {
    infoRefreshPeriod: '1s',
    tolerations: [{ key: 'gone', operator: 'Exists' }],
  });
  const resource = numaOperator(
    { nodeGroups: [{ machineConfigPoolSelector: { matchLabels: cnf.metadata.labels } }] },
    stale,
  );
  await t.admin.apply(cnf, resource);
  const fn = await t.start('numa-operator');
  const audit = watchAudit(t.sandbox);
  await fn.notify(resource);
  await fn.sweep();
  expect(await audit.writes()).toEqual(['patch numaresourcesoperators/numaresourcesoperator']);
  expect((await t.admin.get(resource)).status).toEqual(numaStatus('4.15', ['cnf']));
});

test('v1alpha1: the pool is held until the pullspec equals the digest', async () => {
  const { pool: edge, building } = layeredPool('edge');
  const apiVersion = 'machineconfiguration.openshift.io/v1alpha1';
  const secret = { name: 'secret' };
  const renderedImagePushspec = 'registry.example.com/os/layered:latest';
  const buildInputs = {
    baseImagePullSecret: secret,
    renderedImagePushSecret: secret,
    renderedImagePushspec,
    imageBuilder: { imageBuilderType: 'PodImageBuilder' },
  };
  const config = (image) => ({
    apiVersion,
    kind: 'MachineOSConfig',
    metadata: { name: 'layered' },
    spec: { machineConfigPool: { name: 'edge' }, buildInputs },
    status: { observedGeneration: 1, currentImagePullspec: image },
  });
  const build = {
    apiVersion,
    kind: 'MachineOSBuild',
    metadata: { name: 'build' },
    spec: {
      version: 1,
      configGeneration: 1,
      desiredConfig: { name: 'rendered-edge-2' },
      machineOSConfig: { name: 'layered' },
      renderedImagePushspec,
    },
    status: {
      buildStart: '2026-01-05T09:00:00Z',
      finalImagePullspec: imageNamed('2'),
      conditions: [condition('Succeeded', true)],
    },
  };
  await t.admin.apply(...building.filter(({ kind }) => !kind.startsWith('MachineOS')), config(imageNamed('1')), build);
  const fn = await t.start('os-build');
  await fn.notify(build);
  expect((await t.admin.get(edge)).spec.paused).toBe(true);
  await t.admin.apply(config(imageNamed('2')));
  await fn.notify(config());
  expect((await t.admin.get(edge)).spec.paused).toBe(false);
});
