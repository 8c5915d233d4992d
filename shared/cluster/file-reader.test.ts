import { expect, test } from 'vitest';
import { overlay } from './file-reader.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const pool = (metadata, spec, status?) => ({
  kind: 'MachineConfigPool',
  metadata: { name: 'a', ...metadata },
  spec,
  ...(status && { status }),
});
const identity = { uid: 'u', resourceVersion: '7', finalizers: ['f'] };
const configuration = { name: 'new', source: [{ name: '00' }] };
const status = { machineCount: 3 };

test('a manifest keeps the status, the metadata and the fields that it does not name', () => {
  const dumped = pool(
    { ...identity, labels: { a: '1' }, annotations: { b: '2' } },
    { paused: true, maxUnavailable: 2, configuration },
    status,
  );
  const manifest = pool({ labels: { c: '3' }, annotations: null, creationTimestamp: null }, { paused: false });
  expect(overlay(dumped, manifest)).toEqual(
    pool(
      { ...identity, labels: { a: '1', c: '3' }, annotations: { b: '2' } },
      { paused: false, maxUnavailable: 2, configuration },
      status,
    ),
  );
});

test("a manifest's own status and target are ignored", () => {
  const manifest = pool({}, { configuration: { name: 'old' } }, { machineCount: 0 });
  expect(overlay(pool(identity, { configuration }, status), manifest)).toMatchObject({
    spec: { configuration },
    status,
  });
});

test('a field goes if it is null or only the last manifest had it, and a list is replaced', () => {
  const annotations = { [LAST_APPLIED]: JSON.stringify(pool({}, { paused: true, map: { a: 1 }, configuration })) };
  const dumped = pool(
    { ...identity, annotations },
    { paused: true, map: { a: 1, b: 2 }, other: 1, list: [1, 2], configuration },
  );
  expect(overlay(dumped, pool({}, { map: {}, other: null, list: [3] })).spec).toEqual({
    map: { b: 2 },
    list: [3],
    configuration,
  });
});

test('a status marks a dump that has no UID', () =>
  expect(overlay(pool({}, { paused: true, configuration }, status), pool({}, { paused: false })).spec).toEqual({
    paused: false,
    configuration,
  }));

test('of two manifests, the later spec counts whole', () =>
  expect(overlay(pool({}, { paused: true }), pool({}, { maxUnavailable: 2 }))).toEqual(
    pool({}, { maxUnavailable: 2 }),
  ));
