import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { parseDocuments } from '../../../shared/yaml.ts';
import { damaged, orRefused, SEEDED } from '../../../test/support/property.ts';
import { LazyItems, readDocuments } from './read-documents.ts';

function expanded(value) {
  if (value instanceof LazyItems) return [...value.items];
  return value?.items instanceof LazyItems ? { ...value, items: expanded(value.items) } : value;
}
const read = (text, batchBytes?) => [...readDocuments(Buffer.from(text), 'x', batchBytes)].map(expanded);
const listOf = (...items) => ({ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } });
const first = listOf({ a: '$ oc get\nkind: x\n' });
const second = { kind: 'Node', apiVersion: 'v1' };
const toJson = (value) => JSON.stringify(value, null, 2);

test.each([
  '',
  '\ufeff',
  '$ oc get mcp -o yaml\n',
  '[root@bastion ~]# oc get mcp -o yaml\r\n',
  'me@host:~/case$ cat dump.yaml\n',
  'me@mac case % kubectl get nodes -o yaml\n',
  '(venv) [me@host ~]$ oc get mcp\n',
  'sh-5.1# oc get mcp\n',
  'PS C:\\Users\\me> oc.exe get mcp\n',
  '➜  case git:(main) oc get mcp\n',
  '+ oc get mcp\n',
  '[me@host ~]$ \n',
])('outputs that are appended, with %j around them, are read', (prompt) => {
  for (const [a, b] of [
    [dump, dump],
    [toJson, toJson],
    [dump, toJson],
    [toJson, dump],
  ]) {
    expect(read(`${prompt}${a(first)}\n${prompt}${b(second)}\n${prompt}`)).toEqual([first, second]);
  }
});

test.each([
  ['JSON documents on one line', '{"a":"}"}{"b":2} [3]', [{ a: '}' }, { b: 2 }, [3]]],
  ['a block copied from a ticket', '```yaml\na: 1\n```\n', [{ a: 1 }]],
  ['a directive', '%YAML 1.1\n---\na: 1\n...\n%YAML 1.1\n---\nb: 2\n', [{ a: 1 }, { b: 2 }]],
  ['YAML in braces', "---\n{\n  a: '}', # {\n}\n--- {b: 2}\n", [{ a: '}' }, { b: 2 }]],
  ['an indented document', '  a: 1\n  b:\n    {"c": 2}\n', [{ a: 1, b: { c: 2 } }]],
])('reads %s', (_, text, documents) => expect(read(text)).toEqual(documents));

test.each([
  ['a title', `# note\nPools of the lab\n${dump(first)}`, 'line 2 is other text, such as a shell prompt'],
  [
    'a key typed twice',
    'apiVersion: v1\nkind: Node\nkind: Node\nspec: {}\n',
    'the part from line 3 is not a whole object',
  ],
  ['an output that is cut off', `apiVersion: v1\nitems:\n- a\n${dump(first)}`, 'one of them is cut off'],
  ['a no-break space', 'apiVersion:\u00a0v1\nkind: Node\n', 'line 1 has a no-break space'],
  ['a fault in a later document', '$ oc get\na: 1\n---\nb: 1\nb: 2\n', 'line 5: duplicated'],
  ['a fault in an item', 'items:\n- a: 1\n- b: 1\n  b: 2\nkind: List\n', 'line 4: duplicated'],
  ['a fault after the items', 'items:\n- a\n- b\nc: 1\nc: 2\n', 'line 5: duplicated'],
  ['a fault in a JSON item', '{"items": [\n{},\n{"a": 1\n"e": 2}\n]}', 'line 4'],
])('%s is refused with its line', (_, text, cause) => {
  for (const batchBytes of [undefined, 1]) expect(() => read(text, batchBytes)).toThrow(cause);
});

test.each([
  'items:\n- a\n- &b {c: 1}\n- *b\n- d\nkind: List\n',
  'b: &b 1\nitems:\n- a\n- *b\n',
  'items:\n- &b 1\nb: *b\n',
  '- a\n- &b 1\n- *b\n',
])('an alias may reach across the items of %j', (text) => expect(read(text, 1)).toEqual(parseDocuments(text, 'x')));

const tricky = fc.string({ unit: fc.constantFrom('items:', '- ', '---', '\n', '\n', 'é', ...'a #"\\,[]{}') });
const lists = fc
  .array(fc.oneof(tricky, fc.array(tricky), fc.record({ items: fc.array(tricky), a: tricky })), {
    minLength: 1,
    maxLength: 4,
  })
  .chain((items) => fc.constantFrom(items, listOf(...items)));
const layouts = fc.constantFrom(
  (value) => dump(value, { noRefs: true }),
  (value) => dump(value, { noRefs: true, seqNoIndent: true }),
  (value) => `---\n${dump(value, { noRefs: true })}`.replaceAll('\n', '\r\n'),
  (value) => JSON.stringify(value),
  toJson,
);
const texts = fc.tuple(lists, layouts).map(([value, layout]) => layout(value));

test('a list is parsed in parts, and reads as it does whole', () =>
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 40 }), (text, batchBytes) => {
      const [document] = readDocuments(Buffer.from(text), 'x', 1);
      expect(document.items instanceof LazyItems || document instanceof LazyItems).toBe(true);
      expect(read(text, batchBytes)).toEqual(parseDocuments(text, 'x'));
    }),
    SEEDED,
  ));

test('a damaged list that can be parsed whole reads the same in parts', () =>
  fc.assert(
    fc.property(damaged(texts), (text) => {
      const [whole, inParts] = [undefined, 1].map((batchBytes) => orRefused(() => read(text, batchBytes)));
      if (whole) expect(inParts).toEqual(whole);
    }),
    { ...SEEDED, numRuns: 1000 },
  ));
