import * as z from 'zod';
import { shownArgument } from '../../credentials.ts';
import { compact, distinct, grouped, isTree, leavesOf } from '../../data.ts';
import { KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { nodesOf, type Pool, ROLE } from '../../openshift/pools.ts';
import { inRelease, isNewerThanKnown, openShiftReleaseOf } from '../../openshift/release-table.ts';
import { mcoMatches, withLabels } from '../../openshift/selectors.ts';
import { clip, listed } from '../../text.ts';
import {
  type Consequence,
  describeEdit,
  estimated,
  liveChange,
  noted,
  refused,
  unknownBecause,
  unlessPartial,
} from '../consequences.ts';
import { type Draft, everyPool, poolsReachedFrom, targetOf, winnerOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import {
  annotationOf,
  kubeletSettingsOf,
  type Machines,
  PROFILE_PREFIX,
  type Profile,
  performanceProfile,
  selectorsOf,
  whyProfileIsRefused,
} from '../generators/profile.ts';
import { type FieldChange, KNOWN_ANNOTATIONS, LIVE, profileChanges, UNKNOWN } from '../generators/profile-changes.ts';
import { isSameValue, type Manifest, parseAs, specOf } from '../manifest.ts';
import { baseSettings, kubeletOwnerOf, settingsIn } from './generated-config.ts';
import { kubeletStop } from './kubelet-config.ts';

/** A profile's kernel arguments depend on each node's CPUs. So its configs are not generated, but its cost is known. */
export function judgeProfile(edit: Edit, draft: Draft): Consequence[] {
  const [before, after] = [edit.before, edit.after].map((object) => object && parseAs(performanceProfile, object));
  const roles = [after, before].flatMap((profile) => (profile ? rolesOf(profile, draft) : []));
  const pools = poolsReachedFrom(roles, draft);
  // The profile is made for the machines of its own pool. Other pools only inherit the result.
  const pool = draft.pools.get(roles.find((role) => pools.includes(role)) ?? pools[0] ?? 'worker');
  const machines = machinesOf(pool, draft);
  const refusals = after ? [...whyProfileIsRefused(after, machines), ...sharedSelector(edit, draft)] : [];
  if (refusals.length > 0)
    return [
      unlessPartial(
        edit,
        everyPool(draft),
        refused(
          edit,
          pools,
          'ActionProhibited',
          `The Node Tuning Operator would refuse ${describeEdit(edit)}. ${refusals.join(' ')}`,
        ),
      ),
    ];
  if (!pool || pools.length === 0)
    return [
      unknownBecause(
        edit,
        everyPool(draft),
        "Poolwarden cannot tell which pool the object is for. Check the object's selector",
      ),
    ];

  const stop = after
    ? kubeletStop(edit, pools, before ? kubeletSettingsOf(before, machines) : {}, kubeletSettingsOf(after, machines))
    : [];
  if (!before || !after) return [...stop, ...judgeWhole(edit, pools, machines, draft)];
  const changes = [...profileChanges(before, after, machines), ...unknownFields(edit)];
  const doubt = whyUnsure(before, after, machines);
  // A pool that inherits the profile may have a kubelet.conf of its own, so the same change can cost it less.
  const reached = pools.flatMap((name) => draft.pools.get(name) ?? []);
  const byHider = [...grouped(reached, (each) => hiderOf(edit, each, draft))];
  return [
    ...stop,
    ...changes.flatMap((change) =>
      byHider.flatMap(([hider, group]) => judgeField(edit, change, group.map(nameOf), hider)),
    ),
    ...(doubt ? [unknownBecause(edit, pools, doubt)] : []),
    ...(changes.length === 0 && !doubt
      ? [
          noted(
            edit,
            pools,
            'NoEffect',
            `${describeEdit(edit)} changes nothing that the Node Tuning Operator makes from it.`,
          ),
        ]
      : []),
  ];
}

function rolesOf(profile: Profile, draft: Draft): string[] {
  const { config, pool } = selectorsOf(profile);
  const selected = [...draft.pools.values()].filter(({ metadata }) => mcoMatches(withLabels(pool), metadata.labels));
  return [...selected.map(nameOf), config[ROLE] ?? ''];
}

const featureGates = z.object({
  spec: z
    .object({
      featureSet: z.string().nullish(),
      customNoUpgrade: z.object({ enabled: z.array(z.string()).nullish() }).nullish(),
    })
    .nullish(),
});

function machinesOf(pool: Pool | undefined, draft: Draft): Machines {
  const nodes = pool ? nodesOf(pool, [...draft.pools.values()], draft.present.nodes) : [];
  const [architecture, ...others] = distinct(nodes.map(({ metadata }) => metadata.labels['kubernetes.io/arch']));
  const gate = draft.believed.find(({ kind }) => kind === 'FeatureGate');
  const { featureSet, customNoUpgrade } = (gate && parseAs(featureGates, gate).spec) ?? {};
  const isPreview =
    !!featureSet?.endsWith('PreviewNoUpgrade') || !!customNoUpgrade?.enabled?.includes('MixedCPUsAllocation');
  return {
    release: pool && targetOf(pool, draft),
    architecture: others.length === 0 ? architecture : undefined,
    hasMixedCpus: gate && isPreview,
    kubeletBase: (pool && (baseSettings(nameOf(pool), draft) ?? settingsIn(draft.configs.get('00-worker')))) ?? {},
  };
}

function sharedSelector({ name, after }: Edit, { remaining }: Draft): string[] {
  const other = remaining.find(
    (each) =>
      each.kind === after?.kind &&
      nameOf(each) !== name &&
      isSameValue(specOf(each).nodeSelector, specOf(after).nodeSelector),
  );
  return other ? [`PerformanceProfile ${nameOf(other)} has the same nodeSelector.`] : [];
}

function judgeWhole(edit: Edit, pools: string[], { release }: Machines, draft: Draft): Consequence[] {
  const subject =
    edit.isBeforeKnown || !edit.after
      ? describeEdit(edit)
      : `${describeEdit(edit)}, unless the cluster already has it,`;
  const message = describeWhole(subject);
  const switchesCgroups =
    edit.after &&
    inRelease(release, 'profilesUseCgroupV2') === false &&
    !(`${PROFILE_PREFIX}ignore-cgroups-version` in edit.after.metadata.annotations);
  const onV2 = [...draft.pools.values()].filter(
    (pool) => !targetOf(pool, draft)?.spec.kernelArguments.includes('systemd.unified_cgroup_hierarchy=0'),
  );
  const others = switchesCgroups ? onV2.map(nameOf).filter((name) => !pools.includes(name)) : [];
  return [
    estimated(edit, pools, { cost: 'reboot' }, message),
    ...(others.length > 0
      ? [unknownBecause(edit, others, 'on this release a profile may switch the whole cluster to cgroup v1')]
      : []),
  ];
}

function whyUnsure(before: Profile, after: Profile, { release }: Machines): string | undefined {
  if (annotationOf(before, 'pause-reconcile') === 'true' && annotationOf(after, 'pause-reconcile') !== 'true')
    return 'it ends a pause of the profile, and the changes that were held back are not known';
  const isKnown = release && openShiftReleaseOf(release) && !isNewerThanKnown(release);
  return isKnown ? undefined : "Poolwarden does not know the pool's release";
}

/** A field or an annotation that the table lacks is taken to reboot. */
function unknownFields({ before, after }: Edit): FieldChange[] {
  const [was = new Map(), is = new Map()] = [before, after].map((object) => {
    const known = leavesOf(performanceProfile.parse({ metadata: {}, spec: specOf(object) }).spec).map(([path]) => path);
    const annotations = Object.entries(object?.metadata.annotations ?? {}).filter(
      ([name]) => name.startsWith(PROFILE_PREFIX) && !KNOWN_ANNOTATIONS.includes(name.slice(PROFILE_PREFIX.length)),
    );
    return new Map([...leavesOf(specOf(object)).filter(([path]) => !known.includes(path)), ...annotations]);
  });
  return distinct([...was.keys(), ...is.keys()])
    .filter((field) => !isSameValue(was.get(field), is.get(field)))
    .map((field) => ({ field: clip(field, 100), reaches: [] }));
}

function judgeField(
  edit: Edit,
  { field, reaches }: FieldChange,
  pools: string[],
  hiderInPools: string | undefined,
): Consequence[] {
  const what = describeField(edit, field);
  if (reaches.includes(LIVE)) return [liveChange(edit, pools, what)];
  if (reaches.includes(UNKNOWN))
    return [
      unknownBecause(
        edit,
        pools,
        `${field} counts only with a feature gate, and Poolwarden could not read the FeatureGate`,
      ),
    ];
  if (reaches.length === 0)
    return [
      estimated(
        edit,
        pools,
        { cost: 'reboot' },
        `${describeEdit(edit)} changes ${field}, which Poolwarden does not know. It assumes a reboot.`,
      ),
    ];
  const hider = field === 'kubeletconfig.experimental' ? undefined : hiderInPools;
  const causes = distinct(reaches).filter((cause) => !(hider && cause === KUBELET_CONF));
  if (causes.length === 0) return [noted(edit, pools, 'Overridden', describeOverridden(edit, what, hider))];
  const twice = field === 'cpu.offlined' ? ' The nodes may reboot a second time, once those CPUs are offline.' : '';
  const message = `${describeEdit(edit)} changes ${what}. That changes ${listed(causes, 3)}.${twice}`;
  return causes.map((cause) =>
    estimated(edit, pools, { cause, cost: cause.startsWith('kernel') ? 'reboot' : 'by-policy' }, message),
  );
}

/** The MachineConfig whose kubelet.conf replaces the one from the profile's own KubeletConfig. */
function hiderOf({ name }: Edit, pool: Pool, { configs }: Draft): string | undefined {
  const winner = winnerOf(KUBELET_CONF, pool, configs);
  const own = [...configs.values()].filter((config) => kubeletOwnerOf(config) === `performance-${name}`);
  return winner && own.length > 0 && !own.includes(winner) ? `MachineConfig ${nameOf(winner)}` : undefined;
}

/** Such as "cpu.isolated from 2-27 to 2-25". */
function describeField({ before, after }: Edit, field: string): string {
  const valueIn = (object: Manifest | undefined): unknown =>
    compact(field.split('.').reduce<unknown>((value, key) => (isTree(value) ? value[key] : undefined), specOf(object)));
  const [was, is] = [before, after]
    .map(valueIn)
    .map((value) => (Array.isArray(value) ? value.map(shownItem) : value))
    .map((value) => clip(typeof value === 'string' ? value : (JSON.stringify(value) ?? '(unset)'), 200));
  return was === is ? field : `${field} from ${was} to ${is}`;
}

function shownItem(item: unknown): unknown {
  return typeof item === 'string' ? shownArgument(item) : item;
}

function describeWhole(subject: string): string {
  return (
    `${subject} changes kernel arguments and kubelet settings. The nodes reboot, ` +
    'before OpenShift 4.22 perhaps twice unless the pool is paused first.'
  );
}

function describeOverridden(edit: Edit, what: string, hider: string | undefined): string {
  return (
    `${describeEdit(edit)} changes ${what}, but that does not reach the nodes, ` +
    `because ${hider} is merged later and replaces the whole kubelet.conf.`
  );
}
