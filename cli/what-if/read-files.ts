import { createHash } from 'node:crypto';
import { basename, extname, posix } from 'node:path';
import { FileReader } from '../../shared/cluster/file-reader.ts';
import { decodeText } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { metadata } from '../../shared/openshift/meta.ts';
import { embeddedKindIn, mayConcernNodes } from '../../shared/proposals/embedded.ts';
import { HELM_CHART, KNOWN_KINDS, ONLY_NAMED } from '../../shared/proposals/known-kinds.ts';
import type { Manifest } from '../../shared/proposals/manifest.ts';
import type { ProposalFile } from '../../shared/proposals/tool-inputs.ts';
import { settings } from '../connect.ts';
import { ARCHIVE_NAME, formatOf } from '../files/archives/formats.ts';
import { addFile } from '../files/documents.ts';
import { DATA_FILE, isHidden } from '../files/layout.ts';
import { beginsLikeManifest, describeLookAlike, WantedKinds } from '../files/wanted-kinds.ts';
import type { ListedFile } from './list-files.ts';
import { KUSTOMIZATION_FILE, toManifest } from './to-manifest.ts';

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
export function readFiles(files: ListedFile[]): ReadFile[] {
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
