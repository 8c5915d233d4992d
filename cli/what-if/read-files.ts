import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { basename, extname, join, posix, resolve } from 'node:path';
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
import type { Manifest } from '../../shared/proposals/manifest.ts';
import { manifestBody } from '../../shared/proposals/manifest.ts';
import type { ProposalFile } from '../../shared/proposals/tool-inputs.ts';
import { withToolInputs } from '../../shared/proposals/tool-inputs.ts';
import type { Side } from '../../shared/proposals/uses.ts';
import { settings } from '../connect.ts';
import { ARCHIVE_NAME, formatOf } from '../files/archives/formats.ts';
import { addFile } from '../files/documents.ts';
import { cannotRead, openInput } from '../files/input.ts';
import { DATA_FILE, isHidden } from '../files/layout.ts';
import { type FileChoice, inWalkOrder } from '../files/tree.ts';
import { beginsLikeManifest, describeLookAlike, WantedKinds } from '../files/wanted-kinds.ts';
import { Progress } from '../output/terminal.ts';
import { kustomize } from '../run-tool.ts';
import type { Place } from './git-base.ts';

export interface ReadSide extends Side {
  files: ReadFile[];
  /** Whether a build or Git has shown that the side really may have no object. */
  mayBeEmpty: boolean;
  /** The paths whose files were read as they are. */
  unbuilt: string[];
}

/** Reads the proposal, or its base. A folder with a kustomization at its top is built, if the user has a tool for that. */
export async function readSide(places: Place[], env: NodeJS.ProcessEnv): Promise<ReadSide> {
  const files: ReadFile[] = [];
  const butane: Manifest[] = [];
  const unbuilt: string[] = [];
  let mayBeEmpty = true;
  for (const { path, origin, ...place } of places) {
    if (place.mayBeEmpty && !existsSync(path)) continue;
    // Two folders may each have a file of the same name.
    const prefix = places.length > 1 ? `${basename(resolve(path)).replace(/^\./, '_')}/` : '';
    const listed = await listFiles(path, origin, prefix);
    const built = isBuildable(path, listed, prefix) ? await kustomize(path, env, origin) : undefined;
    mayBeEmpty &&= !!built || !!place.mayBeEmpty;
    if (!built) {
      files.push(...readFiles(listed));
      unbuilt.push(path);
    } else {
      if (decodeText(built).trim()) files.push(...readFiles([{ origin, place: `${prefix}(built)`, bytes: built }]));
      // No kustomization lists a Butane file, but one that has changed without its output still deserves a word.
      if (listed.some(({ bytes }) => bytes?.includes('variant:')))
        butane.push(...withToolInputs(readFiles(listed)).objects.filter(({ kind }) => kind === BUTANE.kind));
    }
  }
  const side = withToolInputs(files);
  return { ...side, objects: [...side.objects, ...butane], mayBeEmpty, unbuilt };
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

interface ListedFile {
  origin: string;
  place: string;
  /** The folder or archive that was named. Undefined if the file was named itself. */
  top?: string;
  /** Undefined for what has none, such as a link that leads nowhere. */
  bytes?: Buffer;
}

/** Git's own files change with every commit, and no tool applies them. */
const isListed = (path: string): boolean => DATA_FILE.test(path) || !/(^|\/)\.git(\/|$)/.test(path);

/** A proposal is never a must-gather, so no path is passed over because of its name. */
const EVERY_FILE: FileChoice = {
  notice() {},
  mostNamesOfFolder: 50,
  isVisible: () => true,
  isWorthEntering: () => true,
  isNeeded: isListed,
  relevanceOf: (path) => ({ isWanted: isListed(path), isCertain: true, isListed: isListed(path) }),
};

/** Every file of one file, folder or archive, with its bytes. `prefix` goes before each place. */
async function listFiles(path: string, origin: string, prefix: string): Promise<ListedFile[]> {
  const progress = new Progress(origin);
  try {
    const input = await openInput(path, origin, EVERY_FILE, progress);
    if ('bytes' in input) return [{ origin, place: '(no name)', bytes: input.bytes }];
    const files: ListedFile[] = [];
    try {
      for (const file of inWalkOrder(input.files).filter((each) => isListed(each.path)))
        files.push({
          origin: join(origin, file.path),
          place: prefix + file.path,
          top: origin,
          bytes: await file.read?.(),
        });
    } finally {
      input.close?.();
    }
    return files;
  } catch (error) {
    throw cannotRead(origin, error);
  } finally {
    progress.clear();
  }
}

/** A file with its objects, or with the reason why it gave none. */
export interface ReadFile extends ProposalFile, ListedFile {
  /** Why the file may reach the nodes unseen. It continues a sentence that begins with the file. */
  doubt?: string;
  /** Set if the file should hold objects, but cannot be parsed. */
  error?: PoolwardenError;
}

export const BUTANE_FILE = /\.(bu|butane)$/i;
export const JSONNET_FILE = /\.(jsonnet|libsonnet)$/i;
/** These languages exist to make manifests, and their text need not show which. */
export const PROGRAM_FILE = /\.(jsonnet|libsonnet|cue|dhall|pkl|ncl)$/i;
const PROSE_FILE = /\.(md|markdown|adoc|rst)$/i;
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
    const { bytes, place } = file;
    const digest = bytes && createHash('sha256').update(bytes).digest('hex');
    const plain: ReadFile = {
      ...file,
      digest,
      objects: [],
      mayHoldValues: mayHoldValues(place),
      mayConcernNodes: true,
    };
    if (!bytes) return { ...plain, doubt: 'was skipped, because it is a link that cannot be followed, or is no file.' };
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

export const KUSTOMIZATION_FILE = /^(kustomization\.ya?ml|Kustomization)$/;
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
