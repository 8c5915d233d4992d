import { describe, expect, test } from 'vitest';
import { MCO } from '../../../sandbox/objects/machine-config.ts';
import { config, ignition, textFile, withFiles } from '../../../test/support/what-if.ts';
import { operatorOf, proposedConfig, refusalsOf, render } from './render.ts';
import { describeProblem, sourceConfig } from './source-config.ts';

function rendered(specs, release = '4.22.0', version = '3.5.0') {
  const annotations = { [`${MCO}/release-image-version`]: release, [`${MCO}/generated-by-controller-version`]: 'v1' };
  const target = config('target', { ...ignition({}, version), osImageURL: 'os:1' }, '', { annotations });
  const operator = operatorOf(sourceConfig.parse(target), []);
  const sources = specs.map((spec, index) => ({
    ...sourceConfig.parse(spec.metadata ? spec : config(`5${index}`, spec)),
    origin: 'a.yaml',
  }));
  const rendering = render(sources, operator);
  const refusals =
    rendering.resultProblems.length > 0
      ? []
      : refusalsOf(proposedConfig(rendering.spec, operator), rendering, operator);
  const problems = [...rendering.sourceProblems, ...rendering.resultProblems, ...refusals];
  return {
    ...rendering.spec,
    files: rendering.spec.config.storage?.files,
    problems,
    said: problems.map(describeProblem),
  };
}
const withUnits = (...units) => ignition({ systemd: { units } });
const withSource = (source) => withFiles({ path: '/a', contents: { source } });

describe('the merge', () => {
  test('takes each field of a file from the last config that gives it', () => {
    const { files } = rendered([
      withFiles(textFile('/a', 'old', { mode: 384, user: { id: 0 } })),
      withFiles(textFile('/a', 'new')),
    ]);
    expect(files).toEqual([textFile('/a', 'new', { mode: 384, user: { id: 0 }, overwrite: true })]);
  });

  test('forgets a file that a link has evicted, even if a file comes back', () => {
    const link = ignition({ storage: { links: [{ path: '/a', target: '/b' }] } });
    const result = rendered([withFiles(textFile('/a', '1', { mode: 384 })), link, withFiles(textFile('/a', '2'))]);
    expect(result.config.storage).toEqual({ files: [textFile('/a', '2', { overwrite: true })] });
  });

  test('joins SSH keys without repeats, and kernel arguments with them', () => {
    const spec = (...keys) => ({
      ...ignition({ passwd: { users: [{ name: 'core', sshAuthorizedKeys: keys }] } }),
      kernelArguments: keys,
    });
    const result = rendered([spec('a', 'b'), spec('b', 'c')]);
    expect(result.config.passwd.users[0].sshAuthorizedKeys).toEqual(['a', 'b', 'c']);
    expect(result.kernelArguments).toEqual(['a', 'b', 'b', 'c']);
  });

  test('pools the drop-ins of a unit that Ignition 2.2 lists twice', () => {
    const units = ['1.conf', '2.conf'].map((name) => ({ name: 'a.service', enable: true, dropins: [{ name }] }));
    expect(rendered([ignition({ systemd: { units } }, '2.2.0')]).config.systemd.units).toEqual([
      { name: 'a.service', enabled: true, dropins: [{ name: '2.conf' }, { name: '1.conf' }] },
    ]);
  });
});

describe('releases', () => {
  test('up to 4.19 compression is inherited', () => {
    const specs = [
      withFiles({ path: '/a', contents: { source: 'data:,a', compression: 'gzip' } }),
      withFiles(textFile('/a')),
    ];
    expect(['4.19.0', '4.20.0'].map((release) => rendered(specs, release).files[0].contents.compression)).toEqual([
      'gzip',
      undefined,
    ]);
  });

  test('up to 4.14 worker configs do not come first', () => {
    const specs = [config('10', { kernelArguments: ['cnf'] }, 'cnf'), config('20', { kernelArguments: ['worker'] })];
    expect(['4.14.0', '4.15.0'].map((release) => rendered(specs, release).kernelArguments[0])).toEqual([
      'cnf',
      'worker',
    ]);
  });

  test('up to 4.20 a generated config sets the image', () => {
    const annotations = { [`${MCO}/generated-by-controller-version`]: 'v1' };
    const specs = [config('00', { osImageURL: 'os:2' }, 'worker', { annotations })];
    expect(['4.20.0', '4.21.0'].map((release) => rendered(specs, release).osImageURL)).toEqual(['os:2', 'os:1']);
  });

  const extension = (name) => ({ ...ignition({}), extensions: [name] });
  test.each([
    ['64k-pages', { kernelType: '64k-pages' }, '4.15.0', '4.14.0'],
    ['an unknown extension', extension('nope'), '4.15.0', '4.16.0'],
    ['sysstat', extension('sysstat'), '4.18.0', '4.17.0'],
    ['wasm', extension('wasm'), '4.21.0', '4.22.0'],
    ['FIPS', { fips: true }, '4.15.0', '4.16.0'],
    ['a result over 1.5 MiB', withFiles(textFile('/a', 'x'.repeat(1_600_000))), '4.21.0', '4.22.0'],
  ])('%s renders in one release and not in its neighbour', (_, spec, accepts, refuses) => {
    expect([accepts, refuses].map((release) => rendered([spec], release).problems.length)).toEqual([0, 1]);
  });

  test('4.18 refuses Ignition 3.5', () => {
    expect(rendered([ignition({}, '3.5.0')], '4.18.0', '3.4.0').said).toEqual([
      'MachineConfig 50 (in a.yaml): spec.config.ignition.version is 3.5.0, which this OpenShift release does not support. Set it to 3.4.0.',
    ]);
  });

  test('a target that a dump has stripped makes no Ignition version fail', () => {
    expect(rendered([ignition({})], '4.20.0', '').said).toEqual([]);
  });
});

describe('a failure names the config, the file, the field and the cure, and no contents', () => {
  test.each([
    [
      ignition({ storage: { files: [textFile('/a', 'SECRET', { mode: 644 })] } }, '3.4.0'),
      /mode of \/a is 644.*write 420/,
    ],
    [withFiles(textFile('/a', 'SECRET', { mode: '0644' })), /files\[0\]\.mode .*without quotes/],
    [withFiles(textFile('etc/a', 'SECRET')), /etc\/a is not absolute\. Write \/etc\/a/],
    [withFiles(textFile('/a', 'SECRET'), textFile('/a')), /\/a is listed more than once/],
    [withSource('data:,SECRET and more'), /contents\.source of \/a .*not percent-encoded/],
    [withSource('data:;base64,SECRET'), /not valid base64/],
    [withSource('SECRET'), /neither a data URL/],
    [withFiles({ path: '/a' }), /contents\.source of \/a is missing/],
    [withFiles(textFile('/a', 'x', { append: [{ source: 'data:,SECRET' }] })), /\/a \(append\).*whole file/],
    [withUnits({ name: 'a', contents: '# SECRET' }), /name of unit a has no valid suffix/],
    [withUnits({ name: 'a.service', contents: '[Unit]\nA=b \\\n c\nSECRET' }), /a\.service cannot be parsed at line 4/],
    [withUnits({ name: 'a.service', dropins: [{ name: 'b' }] }), /drop-in b of a\.service .*\.conf/],
    [
      ignition({
        storage: { files: [textFile('/etc/systemd/system/a.service')] },
        systemd: { units: [{ name: 'a.service', contents: '# SECRET' }] },
      }),
      /also written by a unit/,
    ],
    [ignition({ passwd: { users: [{ name: 'ops', passwordHash: 'SECRET' }] } }), /user ops .*Only the user core/],
    [{ config: {} }, /ignition\.version is missing/],
    [{ kernelType: 'realtime', extensions: ['kernel-devel'] }, /kernel-devel.*realtime/],
  ])('the message matches $1', (spec, message) => {
    const { said } = rendered([spec]);
    expect(said).toEqual([expect.stringMatching(message)]);
    expect(said[0]).toMatch(/^MachineConfig 50 \(in a\.yaml\): /);
    expect(said[0]).not.toContain('SECRET');
  });
});

test.each([
  ['Ignition 2.1', ignition({}, '2.1.0')],
  ['networkd in Ignition 2.2', ignition({ networkd: { units: [{ name: 'a.network' }] } }, '2.2.0')],
])('%s is uncertain, and no failure', (_, spec) => {
  expect(rendered([spec]).problems.map(({ isUncertain }) => isUncertain)).toEqual([true]);
});
