// A function starts while an event waits. This esbuild plugin leaves out imports of libraries that are never reached.

/**
 * By importing package. List an import only if that saves at least 5% of a function's start.
 *
 * Outside the sandbox, Poolwarden uses client-node only for kubeconfigs and credentials. These two are reached only
 * from its `makeApiClient` and `applySecurityAuthentication`.
 */
const NEVER_REACHED = { '@kubernetes/client-node': ['undici', './gen/index.js'] };

/** An entry that matches nothing fails the build: the package has changed, and the import may be back in the bundle. */
export function trim(neverReached = NEVER_REACHED) {
  return {
    name: 'trim',
    setup(build) {
      const entries = Object.entries(neverReached).flatMap(([owner, paths]) => paths.map((path) => `${owner} ${path}`));
      const unmatched = new Set(entries);
      build.onResolve({ filter: /./ }, ({ path, importer }) => {
        const owner = /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(importer.replaceAll('\\', '/'))?.[1];
        const entry = `${owner} ${path}`;
        unmatched.delete(entry);
        return entries.includes(entry) ? { path: entry, namespace: 'stub' } : undefined;
      });
      build.onLoad({ filter: /./, namespace: 'stub' }, () => ({ contents: 'module.exports = {};' }));
      build.onEnd(() => ({
        errors: [...unmatched].map((entry) => ({
          text: `${entry.replace(' ', ' no longer imports ')}. Correct its entry in scripts/trim.mjs.`,
        })),
      }));
    },
  };
}
