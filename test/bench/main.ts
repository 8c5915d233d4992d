// `npm run bench [-- name...]`. docs/performance.md has the method. Memory is read from /proc, so it needs Linux.

import { cpus } from 'node:os';
import { findBinaries } from '../../sandbox/binaries.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { conformanceDir, crds } from '../support/conformance.ts';
import { coldStart } from './cold-start.ts';
import { commands } from './commands.ts';
import { spentBudgets, whatIfOnSlowLink } from './far-away.ts';
import { gates } from './gates.ts';
import { archive, offline } from './large-inputs.ts';
import { peer } from './peer.ts';
import { pools } from './pools.ts';
import { deadPods, fullCache, waitingFor97, warmBytes } from './reading.ts';
import { soak } from './soak.ts';
import { watchStolenTime } from './stolen-time.ts';
import { sweep } from './sweep.ts';
import { burst, idleEvents, memory } from './warm.ts';
import { whatIf, whatIfBesideLargeFile, whatIfOnMany, whatIfOnPolicies } from './what-if.ts';

const MEASURES = {
  cold: coldStart,
  peer,
  idle: idleEvents,
  burst,
  memory,
  cache: fullCache,
  bytes: warmBytes,
  waiting: waitingFor97,
  'dead-pods': deadPods,
  'slow-link': whatIfOnSlowLink,
  budgets: spentBudgets,
  sweep,
  soak,
  pools,
  gates,
  commands,
  'what-if': whatIf,
  'many-pools': whatIfOnMany,
  'large-file': whatIfBesideLargeFile,
  policies: whatIfOnPolicies,
  offline,
  archive,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MEASURES);
if (!chosen.every((name) => name in MEASURES)) throw new Error(`The measures are ${Object.keys(MEASURES).join(', ')}.`);

const binaries = await findBinaries(process.env, console.log);
console.log(
  `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, ${conformanceDir ? 'real' : 'minimal'} CRDs\n`,
);
for (const name of chosen) {
  const sandbox = await Sandbox.start(binaries, crds());
  try {
    await sandbox.install('hosted', 'numa');
    const whyUnreliable = watchStolenTime();
    for (const { measure, result, reach, isMet } of await MEASURES[name](sandbox)) {
      console.log(
        `${measure.padEnd(68)}${result.padEnd(34)}${reach && `at most ${reach.padEnd(9)}${isMet ? 'met' : 'MISSED'}`}`,
      );
    }
    const warning = whyUnreliable();
    if (warning) console.log(`  ${warning}`);
  } finally {
    await sandbox.stop();
  }
}
