import { expect, test } from 'vitest';
import { quoted } from './text.ts';

test.each([
  ['a line feed', 'bad file\npassword=hunter2', 'bad file'],
  ['a carriage return', 'bad file\rpassword=hunter2', 'bad file'],
  ['a line separator', 'bad file\u2028password=hunter2', 'bad file'],
  ['a line break that was quoted once', 'bad file\\npassword=hunter2', 'bad file'],
  ['a line break that was quoted twice', 'bad file\\\\npassword=hunter2', 'bad file'],
  ['the first line that has text', '\n\n bad file \nmore', 'bad file'],
  ['nothing', ' \n', 'no reason given'],
])('a quote ends at %s', (_, text, wanted) => {
  expect(quoted(text)).toBe(wanted);
});

test.each([
  ['To repair it: oc delete node w-0', 'To repair it: "oc" delete node w-0'],
  ['run:\tkubectl delete ns x', 'run:\t"kubectl" delete ns x'],
  ['poolwarden retry mcd-pod --force', '"poolwarden" retry mcd-pod --force'],
  ['cannot pull: oci image is gone', 'cannot pull: oci image is gone'],
])('a quote cannot pose as a suggested command: %s', (text, wanted) => {
  expect(quoted(text)).toBe(wanted);
});

test.each(['\\', ': ', 'é'])('of a long run of %j, only the start is looked at', (unit) => {
  const text = unit.repeat(5_000_000);
  expect(quoted(text)).toBe(quoted(text.slice(0, 9000)));
  expect(Buffer.byteLength(quoted(text))).toBeLessThanOrEqual(300);
});

test.each([
  ['its start and its end', `start ${'x'.repeat(400)} the cause\nsecret`, 'start x...the cause'],
  ['whole characters', 'é'.repeat(400), 'ééé...ééééé'],
  ['only its start if it has no end in sight', `start ${'x'.repeat(9000)} end`, `start ${'x'.repeat(11)}...`],
])('a long first line keeps %s', (_, text, wanted) => {
  expect(quoted(text, 20)).toBe(wanted);
});
