import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, extname, posix, resolve } from 'node:path';
import * as z from 'zod';
import { FileReader } from '../../shared/cluster/file-reader.ts';
import { decodeText } from '../../shared/data.ts';
import { firstIssue, PoolwardenError } from '../../shared/errors.ts';
import { metadata } from '../../shared/openshift/meta.ts';
import { embeddedKindIn, mayConcernNodes } from '../../shared/proposals/embedded.ts';
import {
  BUTANE,
  certificatesIn,
  HELM_CHART,
  KNOWN_KINDS,
  KUSTOMIZATION,
  knownKindOf,
  ONLY_NAMED,
} from '../../shared/proposals/known-kinds.ts';
import { type Manifest, manifestBody } from '../../shared/proposals/manifest.ts';
import { type ProposalFile, withToolInputs } from '../../shared/proposals/tool-inputs.ts';
import type { Side } from '../../shared/proposals/uses.ts';
import { settings } from '../connect.ts';
import { ARCHIVE_NAME, formatOf } from '../files/archives/formats.ts';
import { addFile } from '../files/documents.ts';
import { DATA_FILE, isHidden } from '../files/layout.ts';
import { beginsLikeManifest, describeLookAlike, WantedKinds } from '../files/wanted-kinds.ts';
import { BUTANE_FILE, JSONNET_FILE, KUSTOMIZATION_FILE, PROGRAM_FILE, PROSE_FILE } from './file-names.ts';
import type { Place } from './git-base.ts';
import { Untouched } from './large-files.ts';
import { type ListedFile, listFiles } from './list-files.ts';
import { type Build, build } from './overlays/build.ts';
import type { Surroundings } from './overlays/inputs.ts';
import { type Overlay, readOverlay } from './overlays/read.ts';
import { standInsFor } from './overlays/stand-ins.ts';

export interface ReadSide extends Side {
  files: ReadFile[];
  /** Whether a build or Git has shown that the side really may have no object. */
  mayBeEmpty: boolean;
  /** The paths whose files were read as they are. */
  unbuilt: string[];
  overlays: BuiltOverlay[];
}

export type BuiltOverlay = Overlay & Build & { origin: string };

/** Reads the proposal, or its base. A folder with a kustomization at its top is built, if the user has a tool for that. */
export async function readSide(
  places: Place[],
  env: NodeJS.ProcessEnv,
  around: Surroundings = { untouched: new Untouched() },
): Promise<ReadSide> {
  const files: ReadFile[] = [];
  const more: Manifest[] = [];
  const unbuilt: string[] = [];
  const overlays: BuiltOverlay[] = [];
  let mayBeEmpty = true;
  for (const place of places) {
    const { path, origin } = place;
    if (place.mayBeEmpty && !existsSync(path)) continue;
    // Two folders may each have a file of the same name.
    const prefix = places.length > 1 ? `${basename(resolve(path)).replace(/^\./, '_')}/` : '';
    const listed = await listFiles(place, prefix, around.untouched);
    const overlay = isBuildable(path, listed, prefix) ? readOverlay(path, around) : undefined;
    const built = overlay && (await build(overlay, origin, env));
    mayBeEmpty &&= !!built || !!place.mayBeEmpty;
    if (!overlay || !built) {
      for (const file of readFiles(listed)) files.push(file);
      unbuilt.push(path);
      continue;
    }
    overlays.push({ ...overlay, ...built, origin });
    const bytes = built.output ?? Buffer.alloc(0);
    const output = decodeText(bytes).trim() ? readFiles([{ origin, place: `${prefix}(built)`, bytes }]) : [];
    files.push(...output);
    more.push(...standInsFor(built.leftOut, overlay, output[0]?.objects ?? [], origin, prefix), ...butaneIn(listed));
  }
  const side = withToolInputs(files);
  return { ...side, objects: [...side.objects, ...more], mayBeEmpty, unbuilt, overlays };
}

/** No kustomization lists a Butane file, but one that has changed without its output still deserves a word. */
function butaneIn(files: ListedFile[]): Manifest[] {
  if (!files.some(({ bytes }) => bytes?.includes('variant:'))) return [];
  return withToolInputs(readFiles(files)).objects.filter(({ kind }) => kind === BUTANE.kind);
}

/** Reads each file as if it had been named itself. */
export function readPlainFiles(paths: string[]): ReadFile[] {
  const files = paths.filter((path) => existsSync(path) && statSync(path).isFile());
  return readFiles(files.map((path) => ({ origin: path, place: basename(path), bytes: readFileSync(path) })));
}

/** A component only makes sense as a part of another kustomization. */
function isBuildable(path: string, files: ListedFile[], prefix: string): boolean {
  const top = files.find(({ place }) => KUSTOMIZATION_FILE.test(place.slice(prefix.length)));
  return (
    !!top?.bytes &&
    path !== '-' &&
    statSync(path).isDirectory() &&
    !/^kind: *\W?Component\b/m.test(decodeText(top.bytes))
  );
}

/** A file with its objects, or with the reason why it gave none. */
export interface ReadFile extends ProposalFile, ListedFile {
  /** Why the file may reach the nodes unseen. It continues a sentence that begins with the file. */
  doubt?: string;
  /** Set if the file should hold objects, but cannot be parsed. */
  error?: PoolwardenError;
}

const CHART_FILE = 'Chart.yaml';
const IS_PROGRAM = 'is a program, which Poolwarden does not run. Give what-if the objects that are made from it.';
const NAME_IT = 'To have it judged, give its own path on the command line.';

/** Reads what one folder, archive or file holds. Each file comes back, whatever it is. */
function readFiles(files: ListedFile[]): ReadFile[] {
  // A misspelling of any of these kinds is refused, and a kind that is nearly one of them is a doubt.
  const checked = KNOWN_KINDS.filter(({ treatment, kind }) => treatment !== 'wrapper' && !(kind in ONLY_NAMED));
  const wanted = new WantedKinds(
    checked.map((resource) => ({ resource, verbs: ['list'] })),
    settings,
  );
  const charts = files.filter(isChart).map(({ place }) => posix.join('/', posix.dirname(place), '/'));
  return files.map((file) => {
    const { bytes, place, mark } = file;
    const digest = mark ?? (bytes && createHash('sha256').update(bytes).digest('hex'));
    const plain: ReadFile = {
      ...file,
      digest,
      objects: [],
      mayHoldValues: mayHoldValues(place),
      mayConcernNodes: true,
    };
    if (!bytes) return { ...plain, doubt: 'was skipped, because it is a link that cannot be followed, or is no file.' };
    if (mark)
      return { ...plain, doubt: 'is large, and was not opened.', mayConcernNodes: !bytes.includes(Buffer.alloc(4)) };
    if (isChart(file)) return { ...plain, objects: [chartOf(plain, decodeText(bytes))] };
    // A chart's files are templates. The chart stands for them.
    if (charts.some((folder) => `/${place}`.startsWith(folder))) return { ...plain, mayHoldValues: false };
    if (PROGRAM_FILE.test(file.origin) && !isHiddenPath(place))
      // What a Jsonnet file imports is followed, so there is no need to guess where its values come from.
      return { ...plain, doubt: IS_PROGRAM, mayConcernNodes: !JSONNET_FILE.test(place) };
    return {
      ...plain,
      mayConcernNodes: mayConcernNodes(decodeText(bytes)),
      ...(isForObjects(file) ? objectsIn(file, bytes, wanted) : { doubt: whyItMayMatter(plain, bytes) }),
    };
  });
}

const isChart = ({ origin }: ListedFile): boolean => basename(origin) === CHART_FILE;
export const isHiddenPath = (place: string): boolean => place.split('/').some(isHidden);

function mayHoldValues(place: string): boolean {
  return extname(place) !== '' && !PROSE_FILE.test(place) && !isHiddenPath(place);
}

function isForObjects({ top, place }: ListedFile): boolean {
  const hasFittingName = DATA_FILE.test(place) || BUTANE_FILE.test(place) || KUSTOMIZATION_FILE.test(basename(place));
  return !top || (hasFittingName && !isHiddenPath(place));
}

function chartOf({ origin, place, top, digest }: ReadFile, text: string): Manifest {
  const lacks = top ? /file:\/\/(\.\.[^\s"']*)/.exec(text)?.[1] : 'templates';
  return {
    ...HELM_CHART,
    metadata: metadata.parse({ name: place }),
    content: { digest },
    origin,
    lacks,
  };
}

function objectsIn({ origin, place, top }: ListedFile, bytes: Buffer, wanted: WantedKinds): Partial<ReadFile> {
  const objects: Manifest[] = [];
  try {
    const { lookAlike } = addFile(new FileReader(), bytes, origin, wanted, undefined, (document) => {
      const manifest = toManifest(document, origin, place);
      if (manifest) objects.push(manifest);
    });
    if (lookAlike) return { objects, doubt: describeLookAlike(lookAlike) };
  } catch (error) {
    if (error instanceof PoolwardenError) return { error };
    throw error;
  }
  if (objects.length > 0) return { objects };
  // A folder may well hold other YAML, but a file that was named is meant to hold objects.
  const isSuspect = bytes.length === 0 || !top || embeddedKindIn(decodeText(bytes));
  const problem = bytes.length === 0 ? 'is empty' : 'holds no Kubernetes object';
  return isSuspect ? { doubt: `${problem}. Check whether the command that wrote it failed.` } : {};
}

/** Undefined for a file that is known to reach no node by itself: it is no manifest, and has none inside it. */
function whyItMayMatter({ place }: ReadFile, bytes: Buffer): string | undefined {
  if (ARCHIVE_NAME.test(place) || formatOf(bytes)) return `is an archive, and was skipped. ${NAME_IT}`;
  const text = decodeText(bytes);
  const isManifest = beginsLikeManifest(Buffer.from(text.replace(/^[ \t]*#.*\n/gm, '')));
  // An example on a page of prose does not count.
  const kind = PROSE_FILE.test(place) && !isManifest ? undefined : embeddedKindIn(text);
  if (isHiddenPath(place))
    return kind && `has a ${kind} in it, but was skipped, because its path is hidden. ${NAME_IT}`;
  if (!isManifest)
    return kind && `has a ${kind} in it, but is no manifest. Give what-if the objects that are made from it.`;
  return `looks like a manifest, but was skipped, because its name does not end in .yaml, .yml or .json. ${NAME_IT}`;
}

const UNTYPED = { apiVersion: '', kind: 'Document' };
const typed = z.object({ apiVersion: z.string().catch(''), kind: z.string().min(1) });
const identity = z.object({ name: z.string().min(1), namespace: z.string().catch('') });

/**
 * Returns undefined for a document that is no Kubernetes object, no wrapper, and has no object inside it. A document
 * with no name is named after `place`, its path inside the folder, so that it matches its copy in the base.
 */
export function toManifest(document: Record<string, unknown>, origin: string, place: string): Manifest | undefined {
  const type = typeOf(document, origin);
  const isNamedByPlace = type === KUSTOMIZATION;
  const id = (!isNamedByPlace && identity.safeParse(document.metadata).data) || { name: place };
  const bare = { ...type, ...manifestBody.parse({ ...document, metadata: id }), origin };
  const known = knownKindOf(bare);
  // A ConfigMap may hold an object beside its certificates.
  if (!known || certificatesIn(bare)) {
    const holds = embeddedKindIn(type === UNTYPED ? document : bare.content);
    if (holds) return { ...bare, holds };
  }
  if (!known) return type === UNTYPED ? undefined : bare;
  // A wrapper's metadata may hold parameters of any type, and goes into the objects that it makes.
  if (known.treatment === 'wrapper')
    return { ...bare, content: { ...bare.content, ...(!isNamedByPlace && { metadata: document.metadata }) } };

  const { data, error } = metadata.safeParse(document.metadata);
  if (error)
    throw new PoolwardenError(
      'BadData',
      `${origin} has a ${type.kind} whose metadata is malformed at ${firstIssue(error)}. Correct that field.`,
    );
  // kustomize gives a namespace even to a kind that has none, and the API server ignores it.
  return { ...bare, metadata: { ...data, namespace: known.namespaced ? data.namespace : '' } };
}

function typeOf(document: Record<string, unknown>, origin: string): z.output<typeof typed> {
  if (KUSTOMIZATION_FILE.test(basename(origin))) return KUSTOMIZATION;
  return typed.safeParse(document).data ?? ('variant' in document && 'version' in document ? BUTANE : UNTYPED);
}
