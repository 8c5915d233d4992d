// What a bundler cannot see: other people's code inside a package's own files. The build stops at any sign of such code
// (see components.mjs) until someone has read the package and written the answer here.
import { readFileSync } from 'node:fs';

const mit = (holder) => `${holder}\n\n${readFileSync(new URL('mit.txt', import.meta.url), 'utf8')}`;

/**
 * By package:
 * - `unused`: dependencies of which no code is in the files that are bundled.
 * - `embeds`: code of others that is in those files. Without a `notice`, the installed package of that name gives it.
 *   `version` is that of the embedded copy, where the code shows it. It need not be the one in the lock file.
 * - `notice`: for a package that has no licence file.
 * - `hasWebAssembly`: `embeds` names what its WebAssembly was compiled from.
 * - `version`: the release that was read. The last three hold only for that one.
 */
export const REVIEWED = {
  '@kubernetes/client-node': { unused: ['form-data', 'isomorphic-ws', 'stream-buffers', 'tar-fs', 'ws'] },
  'events-universal': { unused: ['bare-events'] },
  'js-yaml': { unused: ['argparse'] },
  'jsonpath-plus': {
    version: '10.4.0',
    embeds: [{ name: 'jsep', version: '1.4.0' }, { name: '@jsep-plugin/assignment' }, { name: '@jsep-plugin/regex' }],
  },
  pino: { unused: ['pino-abstract-transport', 'process-warning', 'real-require'] },
  'tar-stream': { unused: ['bare-fs'] },
  'temporal-polyfill': { unused: ['temporal-spec'] },
  'thread-stream': { unused: ['real-require'] },
  undici: {
    version: '7.30.5',
    hasWebAssembly: true,
    embeds: [
      {
        name: 'llhttp',
        purl: 'pkg:github/nodejs/llhttp',
        license: 'MIT',
        notice: mit('Copyright Fedor Indutny, 2018.'),
      },
      { name: 'fetch-blob', license: 'MIT', notice: mit('Copyright (c) 2019 David Frank') },
    ],
  },
  'xz-decompress': {
    version: '0.2.3',
    notice: mit('The package has no licence file. It declares the MIT licence, and names Tim Perry as its author.'),
    hasWebAssembly: true,
    embeds: [
      {
        name: 'xzwasm',
        purl: 'pkg:github/stevesanderson/xzwasm',
        license: 'MIT',
        notice: mit('Copyright (c) Steve Sanderson'),
      },
      {
        name: 'walloc',
        purl: 'pkg:github/wingo/walloc',
        license: 'MIT',
        notice: mit('Copyright (c) 2020 Igalia, S.L.'),
      },
      {
        name: 'xz-embedded',
        purl: 'pkg:generic/xz-embedded',
        license: 'Public domain',
        notice: 'XZ Embedded, by Lasse Collin and Igor Pavlov, is in the public domain.',
      },
    ],
  },
  yauzl: {
    version: '3.4.0',
    embeds: [
      { name: 'fd-slicer', license: 'MIT', notice: mit('Copyright (c) 2014 Andrew Kelley') },
      { name: 'buffer-crc32', version: '0.2.13', license: 'MIT', notice: mit('Copyright (c) 2013 Brian J. Brennan') },
    ],
  },
};
