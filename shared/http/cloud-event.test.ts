import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damaged, orRefused, SEEDED } from '../../test/support/property.ts';
import { parseDelivery } from './cloud-event.ts';

const text = fc.string({ unit: 'grapheme', minLength: 1 });
const reference = fc.record(
  { apiVersion: text, kind: text, name: text, namespace: fc.oneof(text, fc.constant('')) },
  { noNullPrototype: true },
);
const envelope = { specversion: '1.0', id: '1', source: 's', type: 'dev.knative.apiserver.ref.add' };
const structured = (body) =>
  parseDelivery((name) => (name === 'content-type' ? 'Application/CloudEvents+JSON; charset=UTF-8' : undefined), body);

test('binary, structured and base64 forms name the same object', () => {
  fc.assert(
    fc.property(reference, (object) => {
      const { apiVersion, kind, ...metadata } = object;
      const attributes = { ...envelope, apiversion: apiVersion, kind, ...metadata };
      for (const delivery of [
        parseDelivery(
          (name) => (name.startsWith('ce-') ? encodeURIComponent(attributes[name.slice(3)]) : undefined),
          '',
        ),
        structured(JSON.stringify(attributes)),
        structured(JSON.stringify({ ...envelope, data: { apiVersion, kind, metadata } })),
        structured(
          JSON.stringify({ ...envelope, data_base64: Buffer.from(JSON.stringify(object)).toString('base64') }),
        ),
      ]) {
        expect(delivery).toEqual({ type: 'change', object });
      }
    }),
    SEEDED,
  );
});

test('a random or damaged event is refused, or names an object in full', () => {
  const odd = fc
    .tuple(fc.constantFrom('data', 'data_base64', 'name', 'type', '__proto__'), fc.jsonValue())
    .map(([key, value]) => JSON.stringify({ ...envelope, [key]: value }));
  const bodies = fc.oneof(fc.json(), odd, damaged(reference.map((data) => JSON.stringify({ ...envelope, data }))));
  fc.assert(
    fc.property(bodies, (body) => {
      const delivery = orRefused(() => structured(body));
      return (
        delivery?.type !== 'change' ||
        ['apiVersion', 'kind', 'name'].every(
          (key) => typeof delivery.object[key] === 'string' && delivery.object[key] !== '',
        )
      );
    }),
    SEEDED,
  );
});
