import { realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { isTree, type Tree } from '../../../shared/data.ts';
import { KUSTOMIZATION_FILE, PROSE_FILE } from '../file-names.ts';
import { isInside } from '../git-base.ts';
import { documentsIn, InputFinder, type Inputs, type Surroundings, textOf } from './inputs.ts';

/** One entry of a kustomization that changes the objects below it, such as a patch. */
export interface Rewrite {
  key: string;
  settings: unknown;
  folder: string;
  inputs: Inputs;
}

/** What kustomize cannot build without a plugin, Helm, the network or a submodule that is missing. */
export interface Part {
  kind: 'Generator' | 'Transformer' | 'Chart' | 'Base';
  name: string;
  settings: unknown;
  inputs: Inputs;
  /** Set for a plugin that may read files of this folder without naming them. */
  mayReadIn?: string;
  /** For each kustomization that its output passes through, from the top, the rewrites. */
  passes: Rewrite[][];
}

export interface Overlay {
  finder: InputFinder;
  parts: Part[];
  /** By its path: each kustomization without the parts. */
  remainders: Map<string, Tree>;
  /** The files that are listed as resources, and the entries that lead nowhere. */
  resources: string[];
  missing: string[];
}

const LISTS = ['resources', 'bases', 'components'];
const PLUGINS = ['generators', 'transformers', 'validators'];
const CHARTS = ['helmCharts', 'helmChartInflationGenerator'];
/** These rewrite no object that something else has made. */
const NO_REWRITES =
  /^(apiVersion|kind|metadata|buildMetadata|sortOptions|helmGlobals|generatorOptions|(configMap|secret)Generator)$/;
const NAME_NO_FILES = /^(name(space|Prefix|Suffix)|labels|common(Labels|Annotations)|images|replicas|vars)$/;
const NAME_ONLY_FILES = /^(patches(StrategicMerge|Json6902)?|replacements|configurations|crds|openapi)$/;
/** These plugins name all that they read. */
const WELL_KNOWN = ['PolicyGenerator', 'ksops'];
const REMOTE = /^(\w+:\/\/|git@|git::|github\.com[/:])/;

/** Follows a kustomization to all that it reads. It runs nothing. */
export function readOverlay(folder: string, around: Surroundings): Overlay {
  const finder = new InputFinder(realpathSync(folder), around);
  const overlay: Overlay = { finder, parts: [], remainders: new Map(), resources: [], missing: [] };
  readLayer(overlay, finder.top, [[]], []);
  const accounted = new Set(Object.keys(finder.all));
  for (const { mayReadIn, inputs } of overlay.parts) {
    const folders = new Set(mayReadIn ? [mayReadIn] : []);
    // A loop over a Set also visits what is added on the way.
    for (const each of folders)
      for (const path of finder.entriesOf(each).filter((entry) => !/^(\.git|node_modules$)/.test(basename(entry)))) {
        if (finder.isFolder(path) && finder.isNear(path, each)) folders.add(realpathSync(path));
        else if (!accounted.has(finder.nameOf(path)) && !PROSE_FILE.test(path)) finder.follow(path, each, inputs);
      }
  }
  return overlay;
}

/** The last of `passes` gets this layer's rewrites. `above` has the folders that list this one. */
function readLayer(overlay: Overlay, folder: string, passes: Rewrite[][], above: string[]): void {
  const { finder } = overlay;
  const files = finder.entriesOf(folder).filter((path) => KUSTOMIZATION_FILE.test(basename(path)));
  for (const path of files) finder.note(path);
  const [file] = files;
  if (!file) return void overlay.missing.push(folder);
  const [given] = documentsIn(textOf(file));
  if (!isTree(given)) {
    // Nothing shows what it was meant to list.
    if (/:\/\/|git@|github\.com|helmChart|generators|transformers/i.test(textOf(file)))
      overlay.parts.push({ kind: 'Base', name: finder.nameOf(file), settings: textOf(file), inputs: {}, passes });
    const names = Object.keys(finder.follow(folder, folder, {}));
    overlay.resources.push(...names.map((name) => resolve(finder.top, name)));
    return;
  }
  const leaveOut = (kind: Part['kind'], name: string, settings: unknown, inputs: Inputs, mayReadIn?: string): [] => {
    const place = finder.nameOf(folder);
    overlay.parts.push({
      kind,
      name: place === '.' ? name : `${name} of ${place}`,
      settings,
      inputs,
      mayReadIn,
      passes,
    });
    return [];
  };
  const rewrite = (key: string, settings: unknown, inputs: Inputs): unknown[] => {
    passes.at(-1)?.push({ key, settings, folder, inputs });
    return [settings];
  };

  function ofList(key: string, entry: string): unknown[] {
    const path = resolve(folder, entry);
    const isAbsent = finder.around.absent?.some((submodule) => isInside(path, submodule));
    if (isAbsent || (REMOTE.test(entry) && !finder.has(path)))
      return leaveOut(key === 'components' ? 'Transformer' : 'Base', entry, entry, {});
    finder.note(path);
    if (!finder.isFolder(path)) {
      (finder.has(path) ? overlay.resources : overlay.missing).push(path);
      return [entry];
    }
    const real = realpathSync(path);
    // A component rewrites all objects of the kustomization that lists it.
    if (![...above, folder].includes(real))
      readLayer(overlay, real, key === 'components' ? passes : [...passes, []], [...above, folder]);
    return [relative(folder, real)];
  }

  function ofPlugin(key: string, entry: string): unknown[] {
    const isInline = entry.includes('\n') || entry.startsWith('{');
    const documents = documentsIn(isInline ? entry : textOf(resolve(folder, entry))).filter(isTree);
    const inputs = finder.allNamedIn([isInline ? [] : entry, documents], folder);
    const inflates = documents.filter(({ kind }) => kind === 'HelmChartInflationGenerator');
    for (const chart of inflates) withChart(chart, chart.chartHome, inputs);
    if (documents.length > 0 && inflates.length === 0 && documents.every(({ apiVersion }) => apiVersion === 'builtin'))
      return key === 'transformers' ? rewrite(key, entry, inputs) : [entry];
    const isKnown = documents.length > 0 && documents.every(({ kind }) => WELL_KNOWN.includes(String(kind)));
    const name = isInline ? documents.map(({ kind }) => kind).join() : entry;
    return leaveOut(
      key === 'generators' ? 'Generator' : 'Transformer',
      name,
      entry,
      inputs,
      isKnown ? undefined : folder,
    );
  }

  function withChart({ name, chartName, version }: Tree, home: unknown, inputs: Inputs): Inputs {
    for (const each of [name ?? chartName, `${name}-${version}`])
      finder.follow(resolve(folder, String(home ?? 'charts'), String(each)), folder, inputs);
    return inputs;
  }

  function ofEntry(key: string, entry: unknown, globals: Tree): unknown[] {
    if (LISTS.includes(key)) return ofList(key, String(entry));
    if (PLUGINS.includes(key)) return ofPlugin(key, String(entry));
    if (CHARTS.includes(key) && isTree(entry)) {
      const { valuesInline: _values, ...naming } = entry;
      const inputs = withChart(entry, entry.chartHome ?? globals.chartHome, finder.allNamedIn(naming, folder));
      return leaveOut('Chart', String(entry.releaseName ?? entry.name ?? entry.chartName), [entry, globals], inputs);
    }
    if (NAME_NO_FILES.test(key)) return rewrite(key, entry, {});
    if (NAME_ONLY_FILES.test(key)) return rewrite(key, entry, finder.filesNamedIn(entry, folder));
    // kustomize also takes a key in other letter case.
    if (!NO_REWRITES.test(key)) return rewrite(key, entry, finder.allNamedIn(entry, folder));
    finder.filesNamedIn(entry, folder);
    return [entry];
  }

  const globals = isTree(given.helmGlobals) ? given.helmGlobals : {};
  const kept = Object.entries(given)
    .filter(([, value]) => value !== null)
    .map(([key, value]) => {
      const entries = [value].flat().flatMap((entry) => ofEntry(key, entry, globals));
      return [key, Array.isArray(value) ? entries : value];
    });
  overlay.remainders.set(join(folder, basename(file)), Object.fromEntries(kept));
}
