import { expect, test } from 'vitest';
import { reserve } from './budget.ts';
import { decodeEntry, keyEntry, keyEntryName, refuseNewer, sweepEntry, sweepEntryName } from './format.ts';

const stored = (entry) => ({ name: 'e', location: 'poolwarden/e', text: entry });

// As clusters hold them. Never edit these: add a version.
const KEY_V1 =
  '{"version":1,"rule":"upgrade-pod","key":"a","reservations":[{"wanted":"be1a2041d70688766e34","target":"u/7","at":"2026-06-01T12:00:00.000Z","expires":"2026-06-01T13:00:00.000Z","followUp":false,"holders":["h"]}],"last":{"outcome":"changed","reason":"PodDead","message":"m","since":"2026-06-01T12:00:00.000Z"},"clock":{"about":"x","since":"2026-06-01T12:00:00.000Z"}}';
const SWEEP_V1 = '{"version":1,"function":"mcd-pod","at":"2026-06-01T12:00:00.000Z","mode":"enforce","failure":"f"}';

test('format 1 is found under its names and read whole', () => {
  expect([keyEntryName('upgrade-pod', 'a'), sweepEntryName('mcd-pod')]).toEqual([
    'poolwarden-upgrade-pod-ac8d8342bbb2362d13f0',
    'poolwarden-sweep-mcd-pod',
  ]);
  expect(decodeEntry(keyEntry, stored(KEY_V1))).toEqual(JSON.parse(KEY_V1));
  expect(decodeEntry(sweepEntry, stored(SWEEP_V1))).toEqual(JSON.parse(SWEEP_V1));
});

test('a stored reservation still counts against the same wanted state', () => {
  const attempt = {
    id: 'n',
    write: { verb: 'patch', uid: 'u', resourceVersion: '8' },
    charge: { wanted: '5e6f7a8b', limit: 1 },
  };
  expect(reserve(JSON.parse(KEY_V1).reservations, attempt, new Date('2026-06-01T12:30:00Z'))).toBe('spent');
});

test('a damaged entry reads as none, and one from a later release is protected', () => {
  expect(decodeEntry(keyEntry, stored(KEY_V1.slice(0, 50)))).toBeUndefined();
  expect(() => refuseNewer(stored('{"version":2}'))).toThrow('has format 2');
});
