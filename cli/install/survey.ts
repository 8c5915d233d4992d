import * as z from 'zod';
import { functionNames } from '../../functions/index.ts';
import { type Api, pathOf } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { AdmissionPolicies } from '../../shared/openshift/admission.ts';
import { ClusterVersions } from '../../shared/openshift/cluster-version.ts';
import { CLUSTER, MCO, Namespaces } from '../../shared/openshift/core.ts';
import { type KnativeService, KnativeServices } from '../../shared/openshift/knative.ts';
import { OsBuilds } from '../../shared/openshift/layering.ts';
import { type Kind, listOf, metadata, nameOf, type Resource, section, text } from '../../shared/openshift/meta.ts';
import { NumaOperators } from '../../shared/openshift/numa.ts';
import { type Pool, Pools } from '../../shared/openshift/pools.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';
import { listInstalled, type Part, ServiceAccounts, servedOf } from './parts.ts';

/** What the installer has read in a cluster. */
export interface Survey {
  release?: string;
  /** The value of `status.controlPlaneTopology`, which is External on a hosted cluster. */
  topology?: string;
  pools: Pool[];
  namespaces: string[];
  /** Those that have the NUMA operator's ServiceAccount. */
  numaNamespaces: string[];
  hasNumaResource: boolean;
  hasOlderLayering: boolean;
  hasPolicies: boolean;
  installed: Part[];
  functions: KnativeService[];
}

/** What `--export` assumes when there is no cluster to ask. */
export const NO_CLUSTER: Survey = {
  pools: [],
  namespaces: [],
  numaNamespaces: [],
  hasNumaResource: false,
  hasOlderLayering: false,
  hasPolicies: true,
  installed: [],
  functions: [],
};

const infrastructure = z.object({ metadata, status: section({ controlPlaneTopology: text }) });
const Infrastructures: Kind<z.output<typeof infrastructure>> = {
  apiVersion: 'config.openshift.io/v1',
  kind: 'Infrastructure',
  plural: 'infrastructures',
  schema: infrastructure,
};
const accounts = z.object({ items: listOf(z.object({ metadata })) });
const NUMA_ACCOUNTS = `${pathOf(ServiceAccounts)}?fieldSelector=metadata.name=numaresources-controller-manager`;

/** `served` has those of the installed kinds that the cluster has. */
export async function surveyCluster(api: Api, served: Resource[]): Promise<Survey> {
  const reader = new LiveReader(api);
  return {
    release: (await reader.get(ClusterVersions, 'version'))?.status.desired.version || undefined,
    topology: (await reader.get(Infrastructures, CLUSTER))?.status.controlPlaneTopology || undefined,
    pools: await reader.list(Pools),
    namespaces: (await reader.list(Namespaces)).filter((each) => !each.metadata.deletionTimestamp).map(nameOf),
    numaNamespaces: accounts.parse(await api.call('GET', NUMA_ACCOUNTS)).items.map((each) => each.metadata.namespace),
    hasNumaResource: (await reader.list(NumaOperators)).length > 0,
    hasOlderLayering: (await servedOf(api, [{ ...OsBuilds, apiVersion: `${MCO}/v1alpha1` }])).length > 0,
    hasPolicies: served.includes(AdmissionPolicies),
    installed: await listInstalled(api, served),
    functions: await listFunctions(api),
  };
}

export async function listFunctions(api: Api): Promise<KnativeService[]> {
  const services = await new LiveReader(api).list(KnativeServices, { namespace: DEFAULT_NAMESPACE });
  return services.filter((service) => functionNames.includes(nameOf(service)));
}
