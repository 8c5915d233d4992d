import { functions } from '../../functions/index.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { messageOf } from '../../shared/errors.ts';
import type { GateName } from '../../shared/gates/gate.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { readInstallation } from '../../shared/status/installation.ts';
import {
  gatesHolding,
  type PendingCost,
  pendingCost,
  type WindowReading,
  windowReadingOf,
} from '../../shared/status/pools.ts';
import { type Status, statusOf } from '../../shared/status/status.ts';

export interface Reading {
  /** When the cluster was last read completely. `status` and `pools` are from that reading. */
  succeededAt?: Date;
  status?: Status;
  pools: { name: string; cost: PendingCost; heldBy?: GateName[]; window?: WindowReading }[];
  /** Why the latest reading was not complete. */
  failure?: string;
  /** The newest status that could be worked out, while the readings are incomplete. */
  partial?: Status;
}

/** Never throws: what cannot be read is kept from the reading before, and `failure` says why. */
export async function readAgain(api: Api, namespace: string, before: Reading): Promise<Reading> {
  let { partial } = before;
  try {
    const installation = await readInstallation(api, namespace);
    const now = api.now();
    const status = statusOf(functions, installation, now);
    partial = status;
    if (installation.gaps.length > 0) return { ...before, partial, failure: installation.gaps.join(' ') };
    const pools = await new LiveReader(api).list(Pools);
    return {
      status,
      pools: pools.map((pool) => ({
        name: nameOf(pool),
        cost: pendingCost(pool, status),
        heldBy: gatesHolding(pool, status, now),
        window: windowReadingOf(pool, status, now),
      })),
      succeededAt: now,
    };
  } catch (error) {
    return { ...before, partial, failure: messageOf(error) };
  }
}
