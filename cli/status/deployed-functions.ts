import { functionNames } from '../../functions/index.ts';
import { type Api, pathOf } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { hasStatus } from '../../shared/errors.ts';
import { type KnativeService, KnativeServices } from '../../shared/openshift/knative.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { warn } from '../output/warn.ts';

/** The Services of our functions. Undefined where that is unknown: we may not list them, or there is no Knative. */
export async function deployedFunctions(api: Api, namespace: string): Promise<KnativeService[] | undefined> {
  try {
    const services = await new LiveReader(api).list(KnativeServices, { namespace });
    // An absent CRD also reads as an empty list. This request tells the two apart.
    if (services.length === 0) await api.call('GET', pathOf(KnativeServices, namespace));
    return services.filter((service) => functionNames.includes(nameOf(service)));
  } catch (error) {
    if (!hasStatus(error, 403, 404)) throw error;
    if (hasStatus(error, 403))
      warn('No permission to list Knative Services, so which functions are deployed is unknown.');
    return undefined;
  }
}
