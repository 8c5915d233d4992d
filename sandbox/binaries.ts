import { accessSync, constants, linkSync, mkdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { messageOf, PoolwardenError } from '../shared/errors.ts';
import { downloadRelease, type Release, releaseForThisMachine } from './envtest-release.ts';
import { Child, temporaryFolder } from './processes.ts';

const NAMES = ['etcd', 'kube-apiserver', 'kubectl'] as const;
export type Binaries = Record<(typeof NAMES)[number], string>;

const CONDA_PACKAGES = ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd'];

/**
 * Looks for the binaries in KUBEBUILDER_ASSETS, on PATH and in Poolwarden's cache. If they are not there, it fills the
 * cache from conda-forge, or else from the envtest release.
 */
export async function findBinaries(
  env: NodeJS.ProcessEnv,
  tell: (news: string) => void,
  release: Release | undefined = releaseForThisMachine(),
): Promise<Binaries> {
  const path = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const cacheRoot = join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'poolwarden');
  const cache = join(cacheRoot, 'kubernetes-1.34');
  const assets = env.KUBEBUILDER_ASSETS ? [env.KUBEBUILDER_ASSETS] : [];
  const found = binariesIn([...assets, ...path]) ?? binariesIn([cache]);
  if (found) return found;

  const conda = ['micromamba', 'mamba', 'conda'].map((name) => which(name, path)).find(Boolean);
  const sources = [
    {
      name: 'conda-forge',
      fetch: conda && ((folder: string) => installWithConda(conda, folder, env)),
      lack: 'micromamba, mamba and conda were not found on PATH',
    },
    {
      name: 'the envtest release',
      fetch: release && ((folder: string) => downloadRelease(release, folder)),
      lack: 'no release exists for this operating system and processor',
    },
  ];
  const failures: string[] = [];
  for (const { name, fetch, lack } of sources) {
    try {
      if (!fetch) throw new Error(lack);
      tell(`Downloading etcd, kube-apiserver and kubectl from ${name}. They are cached for later runs...`);
      return await fillCache(cacheRoot, cache, fetch);
    } catch (error) {
      const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : '';
      failures.push(`  ${name}: ${messageOf(error)}${cause}`);
    }
  }
  const cure =
    'Put the three programs on PATH, or set KUBEBUILDER_ASSETS to a folder that has them, or install micromamba. Then try again.';
  throw new PoolwardenError(
    'Sandbox',
    [`The sandbox needs ${NAMES.join(', ')}, but could not find or download them.`, ...failures, cure].join('\n'),
  );
}

/** The cache folder is renamed into place at the end, so an interrupted download leaves no half-filled cache. */
async function fillCache(root: string, cache: string, fetch: (folder: string) => Promise<void>): Promise<Binaries> {
  mkdirSync(root, { recursive: true });
  const work = temporaryFolder(root);
  try {
    const fetched = join(work.path, 'fetched');
    const staged = join(work.path, 'staged');
    await fetch(fetched);
    mkdirSync(staged);
    for (const name of NAMES) linkSync(realpathSync(join(fetched, 'bin', name)), join(staged, name));
    if (!binariesIn([cache])) {
      rmSync(cache, { recursive: true, force: true });
      renameSync(staged, cache);
    }
  } finally {
    work.remove();
  }
  const binaries = binariesIn([cache]);
  if (!binaries) throw new Error(`the programs that were downloaded to ${cache} cannot be run`);
  return binaries;
}

async function installWithConda(conda: string, prefix: string, env: NodeJS.ProcessEnv): Promise<void> {
  const flags = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const child = new Child(conda, ['create', ...flags, ...CONDA_PACKAGES], env);
  if ((await child.exited) !== 0) throw new Error(`${conda} failed: ${child.tail.trim().slice(-500)}`);
}

function binariesIn(folders: string[]): Binaries | undefined {
  const [etcd, apiServer, kubectl] = NAMES.map((name) => which(name, folders));
  return etcd && apiServer && kubectl ? { etcd, 'kube-apiserver': apiServer, kubectl } : undefined;
}

function which(name: string, folders: string[]): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
