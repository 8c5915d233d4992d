import { functionNames } from '../../functions/index.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { type KnativeService, KnativeServices } from '../../shared/openshift/knative.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { warn } from '../output/warn.ts';
import { listOrWhyNot } from './installation.ts';

/** The Services of our functions. Undefined where that is unknown: we may not list them, or there is no Knative. */
export async function deployedFunctions(api: Api, namespace: string): Promise<KnativeService[] | undefined> {
  const services = await listOrWhyNot(api, KnativeServices, namespace);
  if (services === 'forbidden')
    warn('No permission to list Knative Services, so it is unknown which functions are deployed.');
  return Array.isArray(services) ? services.filter((service) => functionNames.includes(nameOf(service))) : undefined;
}
