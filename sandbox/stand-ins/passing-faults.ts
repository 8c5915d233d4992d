import type { Client } from '../client.ts';
import type { Reference } from '../manifest.ts';
import { condition, PASSING } from '../objects/machine-config.ts';

/**
 * A stand-in for the start of a healthy upgrade, in which the Machine Config Operator's new controller reports faults
 * of its own. It stops after each status that it writes, and leaves the pool and the KubeletConfig without a fault.
 */
export async function* passingFaults(client: Client, pool: Reference, kubeletConfig: Reference): AsyncGenerator<void> {
  const report = (
    object: Reference,
    ...conditions: [type: string, status: boolean, message?: string][]
  ): Promise<void> => {
    const lastTransitionTime = new Date().toISOString().replace(/\.\d+/, '');
    const all = conditions.map(([type, status, message = '']) =>
      condition(type, status, { message, lastTransitionTime }),
    );
    return client.patch(object, { status: { conditions: all } }, 'status');
  };
  for (const message of [PASSING.oldControllerConfig, PASSING.oldGeneratedConfig])
    yield await report(pool, ['Updated', true], ['RenderDegraded', true, message], ['Degraded', true]);
  yield await report(kubeletConfig, ['Failure', true, PASSING.failedWrite]);
  yield await report(kubeletConfig, ['Failure', true, PASSING.failedWrite], ['Success', true]);
  // The condition Degraded outlives its cause.
  yield await report(pool, ['Updated', true], ['RenderDegraded', false], ['Degraded', true]);
  yield await report(pool, ['Updated', true], ['RenderDegraded', false], ['Degraded', false]);
}
