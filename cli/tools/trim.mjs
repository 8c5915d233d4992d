// Libraries load more at start than we use, and a function starts while an event waits. This esbuild plugin swaps
// those imports for stubs. Check the table when one of these packages is upgraded.

const UNUSED = '{}';
/** Still bundled, but not run until one of these names is read. */
const lazy = (module, ...names) =>
  `{ ${names.map((name) => `get ${name}() { return require('${module}').${name}; }`).join(', ')} }`;

/** By importing package, what each import is replaced with. */
const STUBS = {
  // We use it for kubeconfigs and credentials, and send requests with node:https.
  '@kubernetes/client-node': {
    // Reached only from `makeApiClient` and `applySecurityAuthentication`.
    undici: UNUSED,
    socks: UNUSED,
    './gen/index.js': UNUSED,
    './middleware.js': UNUSED,
    // Needed only by some kubeconfigs.
    'openid-client': lazy('openid-client', 'discovery', 'refreshTokenGrant', 'customFetch'),
    'jsonpath-plus': lazy('jsonpath-plus', 'JSONPath'),
    'socks-proxy-agent': lazy('socks-proxy-agent', 'SocksProxyAgent'),
    hpagent: lazy('hpagent', 'HttpProxyAgent', 'HttpsProxyAgent'),
  },
  // We serve HTTP/1.1, so no request is an instance of this.
  '@hono/node-server': { 'node:http2': '{ Http2ServerRequest: class {} }' },
  // We log to standard output, with no transport.
  pino: { 'thread-stream': UNUSED },
  'sonic-boom': { assert: "(...args) => require('assert')(...args)" },
  // We keep counters and a histogram, and push nothing.
  'prom-client': {
    './lib/cluster': UNUSED,
    './lib/defaultMetrics': UNUSED,
    './lib/pushgateway': UNUSED,
    './lib/summary': UNUSED,
  },
};

export const trim = {
  name: 'trim',
  setup(build) {
    build.onResolve({ filter: /./ }, ({ path, importer, namespace }) => {
      const owner =
        namespace === 'file' && /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(importer.replaceAll('\\', '/'))?.[1];
      const stub = STUBS[owner]?.[path];
      return stub ? { path: `${owner} ${path}`, namespace: 'stub', pluginData: stub } : undefined;
    });
    build.onLoad({ filter: /./, namespace: 'stub' }, ({ pluginData }) => ({
      contents: `module.exports = ${pluginData};`,
      resolveDir: process.cwd(),
    }));
  },
};
