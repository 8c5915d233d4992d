import type { PoolwardenError } from '../errors.ts';
import { mcoAnnotation, type Node } from '../openshift/core.ts';
import type { DisruptionPolicies } from '../openshift/disruption.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';
import type { ImageState } from './image.ts';
import type { Effect } from './update-cost.ts';

/** The updates that a group of nodes must still make to reach the pool's target. */
export interface Journey {
  start: MachineConfig;
  /** The config that they were sent to before the target changed. They finish that update first. */
  stop?: MachineConfig;
  /** Empty if the journey comes from the pool's status, as its nodes were not seen. */
  nodes: Node[];
}

/** A change that some of a pool's nodes have yet to take, with all that its cost depends on. */
export interface Pending {
  /** The config in the pool's status, against which the operator decides on a rebuild. */
  from: MachineConfig;
  to: MachineConfig;
  journeys: Journey[];
  /** The pool's nodes that were seen, and how many of all its nodes are still to move. */
  nodes: Node[];
  nodesLeft: number;
  policies: DisruptionPolicies | undefined;
  /** Set if there may be nodes on journeys that were not seen. */
  gap?: PoolwardenError;
  /**
   * True if the files contain neither MachineOSConfigs nor nodes, so that nothing shows whether the pool is layered.
   */
  mayBeLayered: boolean;
  /** For a proposal: effects that are expected, although no config shows them. */
  estimated?: Effect[];
}

/** The rendered config that a node must finish updating to before it is sent to `target`. Empty if there is none. */
export function stopOnTheWay(node: Node, target: string): string {
  const desired = mcoAnnotation(node, 'desiredConfig');
  const isElsewhere = desired !== target && desired !== mcoAnnotation(node, 'currentConfig');
  // A node that has refused its update applied nothing of it.
  return isElsewhere && mcoAnnotation(node, 'state') !== 'Unreconcilable' ? desired : '';
}

export function isOnOtherConfig(node: Node, target: string): boolean {
  const current = mcoAnnotation(node, 'currentConfig');
  return current !== '' && (current !== target || stopOnTheWay(node, target) !== '');
}

export function isBehind(node: Node, target: string, image: ImageState | undefined): boolean {
  const hasImage = imagesOf(node).every((each) => each === (image?.osConfig.pullspec ?? ''));
  return isOnOtherConfig(node, target) || (mcoAnnotation(node, 'currentConfig') !== '' && !hasImage);
}

/** The image that a node runs, and the one that it is on its way to. A node that is not layered runs "". */
export function imagesOf(node: Node): string[] {
  return [mcoAnnotation(node, 'currentImage'), mcoAnnotation(node, 'desiredImage')];
}
