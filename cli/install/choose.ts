import manifest from '../../package.json' with { type: 'json' };
import { AFTER, CANARY, FREEZE, HOLD_OPT_IN, SOAK, WINDOW } from '../../shared/annotations.ts';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { isStaged } from '../../shared/gates/canary/settings.ts';
import { isPausedByUs } from '../../shared/gates/ownership.ts';
import { isStopped } from '../../shared/gates/stop.ts';
import { hasWindow, isGuarded } from '../../shared/gates/window/settings.ts';
import { mayTakeFromElsewhere, variableOf, versionOf } from '../../shared/openshift/knative.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { NUMA_NAMESPACE } from '../../shared/openshift/numa.ts';
import type { Pool } from '../../shared/openshift/pools.ts';
import { MODE, type Mode } from '../../shared/settings.ts';
import { shellWord } from '../../shared/text.ts';
import { NO_CLUSTER, type Survey } from './survey.ts';

export interface InstallFlags {
  image?: string;
  observe?: boolean;
  enforce?: boolean;
  alerts?: boolean;
  cluster?: 'standalone' | 'hosted';
  numaNamespace?: string;
}

/** All that decides which manifests are built. */
export interface Choice {
  image: string;
  mode: Mode;
  isHosted: boolean;
  /** Undefined if the NUMA rules are left out. */
  numaNamespace: string | undefined;
  hasAlerts: boolean;
  /** Whether canaries ask OpenShift's Alertmanager. Where that is missing, they would never get a permit. */
  asksAlertmanager: boolean;
  hasOlderLayering: boolean;
  hasPolicies: boolean;
}

export const MONITORING_NAMESPACE = 'openshift-monitoring';

const ask = (message: string): PoolwardenError => new PoolwardenError('BadUsage', `Nothing was changed. ${message}`);

/** A flag decides first, then the cluster, and then what is installed. What none of them settles is an error. */
export function choose(survey: Survey, flags: InstallFlags): Choice {
  const { installed, hasOlderLayering, hasPolicies } = survey;
  const isHosted = flags.cluster ? flags.cluster === 'hosted' : looksHosted(survey);
  if (survey.topology && isHosted !== looksHosted(survey))
    throw ask(`The cluster says that it is not ${flags.cluster}. Check the context, and leave out --cluster.`);
  const image = flags.image ?? installedImage(survey);
  if (isHosted && image.startsWith('image-registry.openshift-image-registry.svc'))
    throw ask(
      "A hosted cluster's internal registry loses its images in an upgrade, just when they are needed. Use another registry.",
    );
  const hasAlerts = flags.alerts ?? installed.some(({ resource }) => resource.kind === 'PrometheusRule');
  const hasAlertmanager = survey === NO_CLUSTER || survey.namespaces.includes(MONITORING_NAMESPACE);
  return {
    image,
    mode: flags.observe ? 'observe' : flags.enforce ? 'enforce' : installedMode(survey),
    isHosted,
    numaNamespace: flags.numaNamespace ?? numaNamespaceOf(survey),
    hasAlerts,
    asksAlertmanager: hasAlerts && hasAlertmanager && !isHosted,
    hasOlderLayering: hasOlderLayering && !isHosted,
    hasPolicies,
  };
}

function looksHosted(survey: Survey): boolean {
  const { topology, pools, functions } = survey;
  if (survey === NO_CLUSTER) return false;
  if (topology) return topology === 'External';
  if (pools.length > 0 || functions.some((each) => nameOf(each) === 'pool-paused')) return false;
  if (functions.some((each) => nameOf(each) === 'mcd-pod')) return true;
  throw ask('The cluster does not show whether it is hosted. Add --cluster standalone, or --cluster hosted.');
}

/** The image of another release does not fit these manifests. */
function installedImage({ functions }: Survey): string {
  const images = functions.map(
    (each) => versionOf(each) === manifest.version && each.spec.template.spec.containers[0]?.image,
  );
  const [image, ...others] = distinct(images);
  if (image && others.length === 0) return image;
  throw ask(`Add --image, with an image of Poolwarden ${manifest.version} that the cluster can pull.`);
}

function mayWrite({ installed }: Survey): boolean {
  return installed.some(({ metadata }) => metadata.labels['poolwarden.dev/grants'] === 'writes');
}

function installedMode(survey: Survey): Mode {
  const { functions } = survey;
  const modes = functions.map((each) =>
    mayTakeFromElsewhere(each, MODE.variable) ? undefined : variableOf(each, MODE.variable) || 'enforce',
  );
  // Write roles without a function may be left from an interrupted run, or from an installation that was removed.
  if (functions.length === 0 && !mayWrite(survey)) return 'observe';
  const [mode, ...others] = distinct(modes);
  if (others.length === 0 && (mode === 'observe' || mode === 'enforce')) return mode;
  throw ask('What is installed does not show one mode. Add --observe or --enforce.');
}

function numaNamespaceOf({ numaNamespaces, hasNumaResource, functions, namespaces }: Survey): string | undefined {
  if (numaNamespaces.length === 1) return numaNamespaces[0];
  const own = functions.find((each) => ['numa-operator', 'kubelet-config'].includes(nameOf(each)));
  const earlier = own && (variableOf(own, NUMA_NAMESPACE.variable) ?? NUMA_NAMESPACE.usual);
  if (earlier && namespaces.includes(earlier)) return earlier;
  if (numaNamespaces.length === 0 && !hasNumaResource) return undefined;
  if (numaNamespaces.length === 0 && namespaces.includes(NUMA_NAMESPACE.usual)) return NUMA_NAMESPACE.usual;
  throw ask('The cluster does not show in which namespace the NUMA Resources Operator runs. Add --numa-namespace.');
}

/** Only the function `pool-paused`, in enforce mode, ends a hold, opens a window or gives a permit. */
export function refuseToStrandPools(survey: Survey, { mode, isHosted }: Choice): void {
  if (mode === 'enforce' && !isHosted) return;
  const steps = survey.pools.flatMap((pool) => {
    const name = shellWord(nameOf(pool));
    const hasSoak = SOAK in pool.metadata.annotations;
    const isEnforced = mayWrite(survey) || isGuarded(pool) || hasSoak;
    if (gatesOf(pool) && isEnforced) return howToRemoveGates(pool);
    if (hasSoak && isPausedByUs(pool) && !isStopped(pool))
      return `Pool ${name} is still held for its former canary. To see why: poolwarden pools ${name}`;
    if (isGuarded(pool))
      return `Pool ${name} is still held for its former window. To see why: poolwarden pools ${name}`;
    if (isStopped(pool) && !pool.spec.paused && mayWrite(survey))
      return `Only the guard holds the stopped pool ${name}. To pause it as well: poolwarden stop ${name}`;
    // The command `resume` ends the pause of a stop, and needs no function for that.
    return isPausedByUs(pool) && !isStopped(pool)
      ? `Poolwarden has paused pool ${name}. Wait for its image, or let it go with: oc annotate machineconfigpool ${name} ${HOLD_OPT_IN}-`
      : [];
  });
  if (steps.length === 0) return;
  const without = isHosted ? 'Without the function pool-paused' : 'In observe mode';
  throw ask(
    [
      `${without}, Poolwarden could neither hold a pool nor let it go. Do this first, and mind that a waiting reboot may then start.`,
      ...steps,
    ].join('\n'),
  );
}

/** What the pool's annotations ask of the guard, such as "window and canary". Empty if nothing. */
export function gatesOf(pool: Pool, window = 'window'): string {
  const { annotations } = pool.metadata;
  const calendar = hasWindow(pool) && (WINDOW in annotations ? window : 'freeze');
  const staging = isStaged(pool) && (CANARY in annotations ? 'canary' : 'wait for another pool');
  return [calendar, staging].filter(Boolean).join(' and ');
}

export function howToRemoveGates(pool: Pool): string {
  const name = shellWord(nameOf(pool));
  const removals = [WINDOW, FREEZE, CANARY, AFTER].flatMap((key) =>
    key in pool.metadata.annotations ? `${key}-` : [],
  );
  return `Pool ${name} has a ${gatesOf(pool)}. To remove it: oc annotate machineconfigpool ${name} ${removals.join(' ')}`;
}
