import { MINUTE_MS } from '../../clock.ts';

export const SIGN_KINDS = [
  'not-ready',
  'rebooted',
  'removed',
  'device',
  'loop',
  'cannot-start',
  'unready',
  'alert',
] as const;
type SignKind = (typeof SIGN_KINDS)[number];

/** Something that is wrong on a node that has the change, and was not wrong before. */
export interface Sign {
  kind: SignKind;
  /** Empty for an alert. */
  node: string;
  /** The device, the workload or the alert. Empty for a sign of the node itself. */
  subject: string;
  /** For how long it is known to have shown. */
  lastedMs: number;
  /** Set if nodes without the change have it too. It then holds the rollout, and does not stop it. */
  isShared?: boolean;
}

/** How the stop of a rollout begins, if Poolwarden set it. */
export const OWN_STOP = 'Poolwarden saw that';

/** A healthy node shows most signs for some minutes after a reboot. A GPU's driver may take over twenty. */
export function stopsRollout({ kind, lastedMs, isShared }: Sign): boolean {
  return !isShared && lastedMs >= (kind === 'device' ? 30 : 15) * MINUTE_MS;
}

/**
 * What a person accepts by resuming a pool. A device or a workload is accepted on every node, or a change that is meant
 * to remove it would stop the pool at each one. A failing pod shows its fault in several ways, which count as one.
 */
export function idOfSign({ kind, node, subject }: Pick<Sign, 'kind' | 'node' | 'subject'>): string {
  if (kind === 'loop' || kind === 'cannot-start' || kind === 'unready') return `pod ${subject}`;
  return `${kind} ${subject || node}`;
}
