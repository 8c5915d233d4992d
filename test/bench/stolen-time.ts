import { readFileSync } from 'node:fs';

const NOTABLE_SHARE = 0.05;

/** The processor time since boot, and the part of it that the host of a virtual machine gave to other guests. */
function processorTicks() {
  const ticks = readFileSync('/proc/stat', 'utf8').split(/\s+/).slice(1, 9).map(Number);
  return { all: ticks.reduce((sum, each) => sum + each), stolen: ticks[7] };
}

/** Starts to watch. The function that it returns gives a warning if the host has taken much time since then. */
export function watchStolenTime() {
  const before = processorTicks();
  return () => {
    const after = processorTicks();
    const share = (after.stolen - before.stolen) / (after.all - before.all);
    if (share <= NOTABLE_SHARE) return undefined;
    return `The host of this virtual machine took away ${Math.round(share * 100)}% of the processor time, so the times above are unreliable.`;
  };
}
