// The first use of `Request`, `Response` or `Headers` makes Node load its whole fetch client, which would be a quarter of
// a function's cold start. hono's Node adapter has light classes of its own and rarely needs the real ones, but it names
// them as it loads. This esbuild plugin puts that off until one is really made.
import { readFileSync } from 'node:fs';

const PLACEHOLDERS = `
function placeholderFor(name) {
  function Placeholder(...args) { return Reflect.construct(globalThis[name], args); }
  Placeholder.prototype[Symbol.toStringTag] = name;
  return Object.defineProperty(Placeholder, Symbol.hasInstance, { value: (object) => object?.[Symbol.toStringTag] === name });
}
const [Headers, LazyRequest, LazyResponse] = ['Headers', 'Request', 'Response'].map(placeholderFor);
`;

/** By file: each text to replace, and what takes its place. */
const EDITS = {
  '@hono/node-server/dist/index.mjs': [
    ['const GlobalHeaders = globalThis.Headers;', `${PLACEHOLDERS}const GlobalHeaders = Headers;`],
    ['globalThis.Headers === GlobalHeaders', 'true'],
    ['const GlobalRequest = global.Request;', 'const GlobalRequest = LazyRequest;'],
    ['const GlobalResponse = global.Response;', 'const GlobalResponse = LazyResponse;'],
    // The WebSocket classes load the same client, and no function serves a WebSocket.
    ['globalThis.CloseEvent ?? ', ''],
    ['globalThis.ErrorEvent ?? ', ''],
    // The adapter would replace the global classes with its light ones. hono imports the one that it needs instead.
    ['options.overrideGlobalObjects !== false && global.Request !== Request$1', 'false'],
    ['export { RequestError,', 'export { Response$1 as LightResponse, RequestError,'],
  ],
  'hono/dist/context.js': [
    ['const createResponseInstance =', "import { LightResponse as Response } from '@hono/node-server';\n$&"],
  ],
};

/** A text that is not found fails the build, as the package has changed. */
export function lazyFetchClasses(edits = EDITS) {
  return {
    name: 'lazy-fetch-classes',
    setup(build) {
      build.onLoad({ filter: /hono/ }, ({ path }) => {
        const file = Object.keys(edits).find((name) => path.replaceAll('\\', '/').endsWith(`node_modules/${name}`));
        if (!file) return undefined;
        let contents = readFileSync(path, 'utf8');
        for (const [before, after] of edits[file]) {
          if (!contents.includes(before)) {
            throw new Error(`${file} no longer has "${before}". Correct scripts/lazy-fetch-classes.mjs.`);
          }
          contents = contents.replace(before, after);
        }
        return { contents };
      });
    },
  };
}
