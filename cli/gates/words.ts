import { ADMITS } from '../../shared/annotations.ts';
import { describeTurn } from '../../shared/gates/canary/words.ts';
import { type Decision, gateSummaryOf, isHeld } from '../../shared/gates/decision.ts';
import { type GateName, holdsNextNode } from '../../shared/gates/gate.ts';
import { describeWait, describeWork } from '../../shared/gates/words.ts';
import type { Node } from '../../shared/openshift/core.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { isUpdating } from '../../shared/rollouts/node-state.ts';
import { joinSentences, listed, named, printable, shellWord } from '../../shared/text.ts';
import { shortCause, sourcesOf } from '../pools/words.ts';
import type { Amendment, Failure } from './by-hand.ts';

const MOST_NAMES = 5;

/** Such as "2 nodes reboot now, for kernelArguments (50-audit): edge-0, edge-1." */
export function describeWhatFollows(amendment: Amendment): string {
  const { decision, nodes } = amendment;
  return joinSentences(describeWaitingNodes(amendment), isHeld(decision) && describeStarted(nodes));
}

function describeWaitingNodes({ decision, changes, blockers }: Amendment): string {
  const { facts, window, turn, at, annotations } = decision;
  if (facts.work === 'none') return 'No node is waiting for a change.';
  const causes = changes.map(
    (change) => shortCause(change) + (change.sources.length > 0 ? ` (${sourcesOf(change)})` : ''),
  );
  const ofChange = causes.length > 0 ? `for ${listed(causes, MOST_NAMES)}` : '';
  const names = listed(facts.waiting.nodes.map(nameOf), MOST_NAMES);
  const details = [ofChange && `, ${ofChange}`, names && `: ${names}`].join('');
  const obstacle = describeObstacle(decision);
  if (obstacle) return `No node starts yet. ${obstacle} After that, ${describeWork(facts)}${details}.`;
  if (window?.passage === 'waits')
    return joinSentences(describeWait(decision, window), ofChange && `That is ${ofChange}.`);
  if (turn && (turn.stage !== 'rolling' || !annotations[ADMITS])) {
    const lacksPermit = !annotations[ADMITS] && !decision.gates.some(holdsNextNode);
    return joinSentences(
      `In total, ${describeWork(facts)}${details}.`,
      describeTurn(facts, turn, at),
      lacksPermit && "The next node starts once the function pool-paused has read the nodes' health.",
    );
  }
  const [stall] = blockers;
  if (stall) return `The pool is stalled: ${stall.brief}. Once that is fixed, ${describeWork(facts)}${details}.`;
  return `${capitalised(describeWork(facts))} now${details}.`;
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const OBSTACLES: Record<GateName, string | undefined> = {
  stop: 'The pool is stopped until someone resumes it.',
  window: undefined,
  after: undefined,
  canary: undefined,
  image: "The pool's new image is not ready.",
  release: "The pool's target has moved to another release, so the pool waits for a person.",
  sriov: 'The SR-IOV operator is draining nodes.',
  pause: 'The pool is paused until someone unpauses it.',
};

/** What holds the pool, apart from a window that works, a canary and other pools. */
function describeObstacle(decision: Decision): string {
  const { heldBy } = gateSummaryOf(decision);
  const cure = `\`poolwarden plan window ${shellWord(nameOf(decision.facts.pool))}\` says what to do.`;
  if (heldBy.includes('window') && !decision.window) return `The pool's window does not work, and holds it. ${cure}`;
  return joinSentences(...heldBy.map((name) => OBSTACLES[name]));
}

/** Empty if no node is updating. */
export function describeStarted(nodes: Node[]): string {
  const names = nodes.filter(isUpdating).map(nameOf);
  if (names.length === 0) return '';
  const subject = capitalised(named('node', names, MOST_NAMES));
  return `${subject} ${names.length > 1 ? 'have' : 'has'} already started, and will finish.`;
}

export function printFailures(failures: Failure[], deed: string): void {
  for (const { pool, message } of failures) console.error(printable(`poolwarden: Pool ${pool} ${deed}. ${message}`));
}
