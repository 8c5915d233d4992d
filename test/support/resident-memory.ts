import { readFileSync } from 'node:fs';

/** Resident memory in MiB: `VmRSS` now, or `VmHWM` at its peak. */
export function memoryOf(fn, field = 'VmRSS') {
  const status = readFileSync(`/proc/${fn.child.process.pid}/status`, 'utf8');
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)[1]) / 1024;
}
