import { distinct } from '../data.ts';
import { mcoAnnotation } from '../openshift/core.ts';
import { isAtLeast, type MachineConfig } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pending } from '../rules/rollout/observe.ts';
import { clip } from '../text.ts';
import { changedImageFields, differences, imageHash } from './differences.ts';
import type { ImageState } from './image.ts';
import { contentEffects, DRAIN, type Effect, NONE, REBOOT } from './update-cost.ts';

/** The value of the `rollout` annotation. Public: fields may be added, never changed or removed. */
export interface Forecast {
  from: string;
  to: string;
  imageHash: string;
  rebuild: boolean;
  drain: boolean | null;
  reboot: boolean | null;
  actions: string[];
  causes: string[];
  ready: boolean;
  waitingFor: string | null;
  unreconcilable?: true;
}

const MOST_ENTRIES = 20;
const MOST_BYTES_EACH = 160;

/** From 4.20 a layered pool reuses its image and obeys disruption policies. Undefined if the config does not say. */
export function reusesImages(config: MachineConfig): boolean | undefined {
  return isAtLeast(config, 20);
}

/** The forecast, and the causes that decide its heaviest action. */
export function forecastOf(pending: Pending, image: ImageState | undefined): { forecast: Forecast; because: string[] } {
  const { from, to, baselines, policies } = pending;
  // Where the release is unknown, the dearer behaviour is presumed.
  const alwaysRebuilds = !!image && !reusesImages(to);
  const rebuild =
    !!image && (alwaysRebuilds || changedImageFields(from, to).length > 0 || isImageOnItsWay(pending, image));
  const compared = baselines.map((baseline) => ({ baseline, changed: differences(baseline, to) }));
  const unreconcilable = distinct(compared.flatMap(({ changed }) => changed.unreconcilable));

  const changesImage = nodesChangeImage(pending, image, rebuild);
  // On a layered pool the base image matters only through the image built from it.
  const fields = compared
    .flatMap(({ changed }) => changed.fields)
    .filter((field) => field !== 'osImageURL' || !image || changesImage || alwaysRebuilds);
  const rebooting = fields.length === 0 && changesImage && (!alwaysRebuilds || from === to) ? ['image'] : fields;
  const content = compared.flatMap(({ baseline, changed }) => contentEffects(changed, policies, baseline, to));
  const effects: Effect[] = [
    ...rebooting.map((cause) => ({ cause, actions: [REBOOT] })),
    ...content.map((effect) => (alwaysRebuilds ? { ...effect, actions: [REBOOT] } : effect)),
  ];
  const { because, ...cost } =
    unreconcilable.length > 0 ? nothingApplied(unreconcilable) : joined(effects, alwaysRebuilds);
  const forecast: Forecast = {
    from: nameOf(from),
    to: nameOf(to),
    imageHash: imageHash(to),
    rebuild,
    ...cost,
    actions: bounded(cost.actions),
    causes: bounded(unreconcilable.length > 0 ? because : [...because, ...effects.map(({ cause }) => cause)]),
    ready: !image?.waitingFor,
    waitingFor: image?.waitingFor ?? null,
    ...(unreconcilable.length > 0 && { unreconcilable: true }),
  };
  return { forecast, because: distinct(because) };
}

/** A first image, or an edited Containerfile, is built although no field of the configs differs. */
function isImageOnItsWay({ from, to }: Pending, image: ImageState): boolean {
  return !!image.waitingFor && (from === to || !image.osConfig.pullspec);
}

function nodesChangeImage({ nodes }: Pending, image: ImageState | undefined, rebuild: boolean): boolean {
  const running = nodes
    .filter((node) => mcoAnnotation(node, 'currentConfig'))
    .map((node) => mcoAnnotation(node, 'currentImage'));
  if (!image) return running.some(Boolean);
  const built = image.build?.state === 'Succeeded' ? image.build.image : '';
  if (!built && (rebuild || image.isBeingBuilt)) return true;
  return running.length === 0 ? rebuild : running.some((current) => current !== (built || image.osConfig.pullspec));
}

type Cost = Pick<Forecast, 'drain' | 'reboot' | 'actions'> & { because: string[] };

function nothingApplied(because: string[]): Cost {
  return { drain: false, reboot: false, actions: ['Unreconcilable'], because };
}

function joined(effects: Effect[], alwaysReboots: boolean): Cost {
  const causing = (action: string): string[] =>
    effects.filter(({ actions }) => actions?.includes(action)).map(({ cause }) => cause);
  if (alwaysReboots || causing(REBOOT).length > 0)
    return { drain: true, reboot: true, actions: [REBOOT], because: causing(REBOOT) };
  const every = effects.map(({ cause }) => cause);
  if (effects.some(({ actions }) => !actions)) return { drain: null, reboot: null, actions: [], because: every };

  const actions = effects.flatMap((effect) => effect.actions ?? []).filter((action) => action !== NONE);
  const drain = actions.includes(DRAIN);
  return {
    drain,
    reboot: false,
    actions: actions.length > 0 ? actions : [NONE],
    because: drain ? causing(DRAIN) : every,
  };
}

function bounded(entries: string[]): string[] {
  const all = distinct(entries);
  const shown = all.slice(0, MOST_ENTRIES).map((entry) => clip(entry, MOST_BYTES_EACH));
  return all.length > MOST_ENTRIES ? [...shown, `and ${all.length - MOST_ENTRIES} more`] : shown;
}
