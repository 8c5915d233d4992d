// The last step of the build. It must run under the same flags as the image's command line.
import { setFlagsFromString } from 'node:v8';
import { compile, writeCache } from '../cli/code-cache.ts';

const bundle = 'dist/serve.cjs';

// V8 compiles a function when it is first called, and the cache should hold every one. The flag cannot be on the command
// line, because the cache records the flags under which it is written.
setFlagsFromString('--no-lazy');
const script = compile(bundle);
setFlagsFromString('--lazy');
writeCache(bundle, script);
