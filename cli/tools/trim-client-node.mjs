// We use client-node for kubeconfigs and credentials, and send requests with node:https. Its config module also
// imports what its generated clients need, which would be most of the bundle and of a cold start.

/** Reached only from `makeApiClient` and `applySecurityAuthentication`, which we never call. */
const UNUSED = ['undici', 'socks', './gen/index.js', './middleware.js'];

/** Needed only by some kubeconfigs: bundled, but not run until one of these names is read. */
const LAZY = {
  'openid-client': ['discovery', 'refreshTokenGrant', 'customFetch'],
  'jsonpath-plus': ['JSONPath'],
  'socks-proxy-agent': ['SocksProxyAgent'],
  hpagent: ['HttpProxyAgent', 'HttpsProxyAgent'],
};

export const trimClientNode = {
  name: 'trim-client-node',
  setup(build) {
    build.onResolve({ filter: /./ }, ({ path, importer }) => {
      const isTrimmed = /client-node[\\/]dist/.test(importer) && (UNUSED.includes(path) || path in LAZY);
      return isTrimmed ? { path, namespace: 'trimmed' } : undefined;
    });
    build.onLoad({ filter: /./, namespace: 'trimmed' }, ({ path }) => {
      const getters = (LAZY[path] ?? []).map((name) => `get ${name}() { return require('${path}').${name}; }`);
      return { contents: `module.exports = { ${getters.join(', ')} };`, resolveDir: process.cwd() };
    });
  },
};
