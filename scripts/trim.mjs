// Libraries load more at the start than Poolwarden uses, and a function starts while an event waits. This esbuild
// plugin replaces the unused imports with stubs.

const UNUSED = '{}';
/** Packages that only some kubeconfigs need. Each is a bundle of its own, loaded when one of these names is read. */
export const LAZY = {
  'openid-client': ['discovery', 'refreshTokenGrant', 'customFetch'],
  'jsonpath-plus': ['JSONPath'],
  'socks-proxy-agent': ['SocksProxyAgent'],
};
const lazyStubs = Object.entries(LAZY).map(([module, names]) => [
  module,
  `{ ${names.map((name) => `get ${name}() { return require('./${module}.cjs').${name}; }`).join(', ')} }`,
]);

/** By importing package, what each import is replaced with. */
const STUBS = {
  // It only reads kubeconfigs and credentials. Requests are sent with node:https.
  '@kubernetes/client-node': {
    // Reached only from `makeApiClient` and `applySecurityAuthentication`.
    undici: UNUSED,
    socks: UNUSED,
    './gen/index.js': UNUSED,
    './middleware.js': UNUSED,
    // Poolwarden connects to HTTP proxies by itself, and never tells this package about one.
    hpagent: UNUSED,
    // Only an `auth-provider` starts a program through it.
    'node:child_process': `{ ${['spawn', 'execSync'].map((name) => `${name}: (...args) => require('node:child_process').${name}(...args)`).join(', ')} }`,
    ...Object.fromEntries(lazyStubs),
  },
  // A function serves only HTTP/1.1, so no request is an instance of this class.
  '@hono/node-server': { 'node:http2': '{ Http2ServerRequest: class {} }' },
  // The log goes straight to standard output, so pino needs no worker thread.
  pino: { 'thread-stream': UNUSED, worker_threads: '{ isMainThread: true }' },
  'sonic-boom': { assert: "(...args) => require('assert')(...args)" },
  // Poolwarden uses only counters, gauges and a histogram, and pushes no metrics.
  'prom-client': {
    './lib/cluster': UNUSED,
    './lib/defaultMetrics': UNUSED,
    './lib/pushgateway': UNUSED,
    './lib/summary': UNUSED,
  },
};

/** A stub that replaces nothing fails the build: the package has changed, and the real import is back in the bundle. */
export function trim(stubs = STUBS) {
  return {
    name: 'trim',
    setup(build) {
      const unused = new Set(
        Object.entries(stubs).flatMap(([owner, imports]) => Object.keys(imports).map((path) => `${owner} ${path}`)),
      );
      build.onResolve({ filter: /./ }, ({ path, importer, namespace }) => {
        if (namespace === 'stub') return { path, external: true };
        const owner = /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(importer.replaceAll('\\', '/'))?.[1];
        const stub = stubs[owner]?.[path];
        unused.delete(`${owner} ${path}`);
        return stub ? { path: `${owner} ${path}`, namespace: 'stub', pluginData: stub } : undefined;
      });
      build.onLoad({ filter: /./, namespace: 'stub' }, ({ pluginData }) => ({
        contents: `module.exports = ${pluginData};`,
      }));
      build.onEnd(() => ({
        errors: [...unused].map((entry) => ({
          text: `${entry.replace(' ', ' no longer imports ')}. Correct its stub in scripts/trim.mjs.`,
        })),
      }));
    },
  };
}
