import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Agent } from 'node:https';
import pLimit from 'p-limit';
import { launcher } from '../../sandbox/package-files.ts';
import { exchange } from '../../shared/cluster/exchange.ts';
import { tokenOf } from '../support/tokens.ts';

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Medians of measurements taken in turn, so that whatever else the machine does hits all alike. */
export async function sideBySide(rounds, warmUp, ...measures) {
  const samples = measures.map(() => []);
  for (let round = -warmUp; round < rounds; round++) {
    for (const [index, measure] of measures.entries()) {
      const value = await measure(round + warmUp);
      if (round >= 0) samples[index].push(value);
    }
  }
  return samples.map(median);
}

export const inParallel = (count, width, work) =>
  pLimit(width).map(Array.from({ length: count }), (_, index) => work(index));

export async function accepted(answering) {
  const { status, text } = await answering;
  if (status !== 202) throw new Error(`Expected 202, got ${status}: ${text}`);
}

const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** Runs a command, and gives its peak resident memory in MiB. */
export function peakOfCommand(words) {
  return new Promise((resolve, reject) => {
    const args = ['--import', PRINT_PEAK, launcher(), ...words];
    execFile(process.execPath, args, { maxBuffer: 1 << 28 }, (error, _, stderr) =>
      (error && error.code !== 1) || !/^\d+\n$/.test(stderr)
        ? reject(new Error(stderr))
        : resolve(Number(stderr) / 1024),
    );
  });
}

/** Times the cheapest request that the function could make: a GET of a Namespace, on a kept-alive connection. */
export function floorFor({ controlPlane }, fn) {
  const options = {
    agent: new Agent({ keepAlive: true, ca: readFileSync(controlPlane.caFile) }),
    headers: { authorization: `Bearer ${tokenOf(fn)}` },
  };
  const url = new URL('/api/v1/namespaces/default', controlPlane.url);
  return () =>
    timed(async () => {
      const { status } = await exchange(url, options, undefined, 10_000);
      if (status !== 200) throw new Error(`The floor's GET gave ${status}`);
    });
}

export const ratioRow = (measure, value, against, most, unit = 'ms') => ({
  measure,
  result: `${(value / against).toFixed(2)} x (${value.toFixed(1)} / ${against.toFixed(1)} ${unit})`,
  reach: most ? `${most} x` : '',
  isMet: !most || value / against <= most,
});

export const limitRow = (measure, value, most, unit = '') => ({
  measure,
  result: `${Math.round(value)} ${unit}`,
  reach: `${most} ${unit}`,
  isMet: value <= most,
});
