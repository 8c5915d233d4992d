import { expect } from 'vitest';
import { waitFor } from '../../../sandbox/processes.ts';
import { ledgerEntry } from '../cluster-state.ts';

const FUNCTION = 'node-config';

/**
 * After each step of the latency profile, `node-config` waits for a MachineConfig and looks again on a timer. Both of
 * its copies are killed during that wait, and the events of the next phase are lost, so only a sweep can find the work.
 *
 * If that sweep comes while the wait still lasts, the new process must look again too, and must keep the time at which
 * the wait began. Otherwise each restart would put off the deadline. If the sweep comes after the wait, it must make
 * the writes that the lost look would have made. The comparison at the end of the next phase checks that.
 */
export function killedWhileWaiting({ pick }, { admin, copies }) {
  const phase = pick([0, 2]);
  const isSweptDuringWait = pick([true, false]);
  const clockOfWait = async () => (await ledgerEntry(admin, 'latency-profile', 'cluster'))?.clock;

  // The phase's own sweep is not enough. An incident that finishes earlier can turn faults on again, and kill this copy.
  async function sweepAndSeeALook(what) {
    await copies.sweep(FUNCTION);
    const fn = await copies.get(FUNCTION, 0);
    let look;
    fn.onLog = (line) => {
      if (line.trigger === 'look-again') look = line;
    };
    await waitFor(`${what} to look again`, () => look);
    expect(look).toMatchObject({ outcome: 'waiting', reason: 'GeneratedConfigPending' });
  }

  return {
    phase,
    changeEvents(events, index) {
      if (index === phase + 1) delete events[FUNCTION];
    },
    async finish() {
      await sweepAndSeeALook(FUNCTION);
      const clock = await clockOfWait();
      expect(clock, 'the start of the wait, in the ledger').toBeDefined();
      const waiting = (await copies.alive()).filter(({ name }) => name === FUNCTION);
      await Promise.all(waiting.map(({ child }) => child.stop('SIGKILL')));
      if (!isSweptDuringWait) return;

      await sweepAndSeeALook(`the new ${FUNCTION}`);
      expect(await clockOfWait(), 'the start of the wait, after a restart').toEqual(clock);
    },
  };
}
