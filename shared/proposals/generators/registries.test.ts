import { expect, test } from 'vitest';
import { release } from '../../../test/support/release.ts';
import { REGISTRIES_CONF } from '../../rollouts/policies.ts';
import { parseRegistries } from '../../rollouts/registries.ts';
import { generateRegistries, registrySpec } from './registries.ts';

const digests = (source, mirrors, mirrorSourcePolicy) => ({
  imageDigestMirrors: [{ source, mirrors, mirrorSourcePolicy }],
});
const tags = (source, mirrors) => ({ imageTagMirrors: [{ source, mirrors }] });
const generate = (sets, registrySources = {}) =>
  generateRegistries({
    mirrorSets: sets.map((spec) => registrySpec.parse(spec)),
    sources: registrySpec.parse({ registrySources }).registrySources,
    ...{
      template: parseRegistries(''),
      releaseImage: 'rel.io/ocp/release@sha256:a',
      signed: [],
      release: release('4.18'),
    },
  });
const flagged = ({ prefix, location, blocked, insecure }) =>
  `${prefix || location}${blocked ? ' blocked' : ''}${insecure ? ' insecure' : ''}`;

test.each([
  [
    'sources are sorted, with digests before tags',
    [tags('a', ['t']), digests('c', ['m']), digests('b', ['n'])],
    {},
    ['b: n', 'c: m', 'a: t'],
  ],
  ['lists for one source keep their order', [digests('s', ['c', 'b']), digests('s', ['b', 'a'])], {}, ['s: c, b, a']],
  ['lists that disagree go by name', [digests('s', ['b', 'a']), digests('s', ['a', 'b'])], {}, ['s: a, b']],
  ['a source that is its own only mirror is left out', [digests('s', ['s'])], {}, []],
  ['NeverContactSource blocks the source', [digests('s', ['m'], 'NeverContactSource')], {}, ['s blocked: m']],
  [
    'a scope borrows mirrors',
    [digests('s.io', ['m.io/x'])],
    { blockedRegistries: ['s.io/a'] },
    ['s.io: m.io/x', 's.io/a blocked: m.io/x/a'],
  ],
  [
    'of two sources, the first in the list lends, although it is the longer',
    [tags('s.io', ['t.io']), digests('s.io/a', ['m.io'])],
    { blockedRegistries: ['s.io/a/b'] },
    ['s.io/a: m.io', 's.io: t.io', 's.io/a/b blocked: m.io/b'],
  ],
  [
    'and although it is the shorter',
    [digests('s.io/a', ['m.io']), digests('s.io', ['t.io'])],
    { blockedRegistries: ['s.io/a/b'] },
    ['s.io: t.io', 's.io/a: m.io', 's.io/a/b blocked: t.io/a/b'],
  ],
  [
    'a wildcard covers mirrors',
    [digests('s', ['a.m.io/x'])],
    { insecureRegistries: ['*.m.io'] },
    ['s: a.m.io/x insecure', '*.m.io insecure: '],
  ],
  ['the release cannot be blocked', [], { blockedRegistries: ['rel.io', 'b'] }, ['b blocked: ']],
  [
    'unless it has a mirror',
    [digests('rel.io/ocp', ['m'])],
    { blockedRegistries: ['rel.io'] },
    ['rel.io/ocp blocked: m', 'rel.io blocked: '],
  ],
])('%s', (_, sets, sources, wanted) => {
  const { registry } = parseRegistries(generate(sets, sources).files[REGISTRIES_CONF]);
  expect(registry.map((entry) => `${flagged(entry)}: ${entry.mirror.map(flagged).join(', ')}`)).toEqual(wanted);
});

test.each([
  [[], {}, []],
  [[{}], {}, ['registries.conf']],
  [[], { allowedRegistries: ['a'] }, ['policy.json']],
  [[], { blockedRegistries: ['a'] }, ['registries.conf', 'policy.json']],
  [[], { containerRuntimeSearchRegistries: ['a'] }, ['01-image-searchRegistries.conf']],
])('%j with %j writes %j', (sets, sources, names) => {
  expect(Object.keys(generate(sets, sources).files).map((path) => path.split('/').at(-1))).toEqual(names);
});

test.each([
  ['both allowed and blocked', [], { allowedRegistries: ['a'], blockedRegistries: ['b'] }],
  ['NeverContactSource in only some', [digests('s', ['m'], 'NeverContactSource'), tags('s', ['n'])], {}],
  ['is not valid here', [], { insecureRegistries: ['*.a.io/path'] }],
])('a refusal says "%s"', (words, sets, sources) => {
  expect(generate(sets, sources).refusals).toEqual([expect.stringContaining(words)]);
});
