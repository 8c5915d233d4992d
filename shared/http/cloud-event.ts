import * as z from 'zod';
import { parseJson } from '../data.ts';
import { firstIssue, PoolwardenError } from '../errors.ts';

interface ObjectReference {
  apiVersion: string;
  kind: string;
  name: string;
  namespace: string;
}

export type Delivery = { type: 'tick' } | { type: 'change'; object: ObjectReference } | { type: 'other' };

const optional = z.string().nullish();
const required = z.string('is missing').min(1, 'is empty');
const envelope = z.object({
  specversion: z.literal('1.0', 'must be 1.0'),
  id: required,
  source: required,
  type: required,
  apiversion: optional,
  kind: optional,
  name: optional,
  namespace: optional,
  data: z.unknown().optional(),
  data_base64: optional,
});

// Reference mode has the name at the top, Resource mode in `metadata`.
const naming = z.object({ name: optional, namespace: optional });
const payload = naming.extend({ apiVersion: optional, kind: optional, metadata: naming.nullish() });

function refuse(problem: string): never {
  throw new PoolwardenError('BadRequest', problem);
}

/** Reads a CloudEvent 1.0, binary or structured. Of the payload it takes only which object is meant. */
export function parseDelivery(header: (name: string) => string | undefined, body: string): Delivery {
  const mediaType = (header('content-type') ?? '').split(';')[0]?.trim().toLowerCase() ?? '';
  if (mediaType.startsWith('application/cloudevents-batch')) refuse('Batches of CloudEvents are not supported.');
  const isStructured = mediaType.startsWith('application/cloudevents');
  const json = parseJson(body.replace(/^\uFEFF/, ''));
  if (json === undefined && (isStructured || (body !== '' && /[/+]json$/.test(mediaType)))) {
    refuse('The body is not valid JSON.');
  }
  const { data: event, error } = envelope.safeParse(isStructured ? json : { ...attributesOf(header), data: json });
  if (error) refuse(`The request is not a CloudEvent: ${isStructured ? '' : 'header ce-'}${firstIssue(error)}.`);

  if (event.type === 'dev.knative.sources.ping') return { type: 'tick' };
  if (!/^dev\.knative\.apiserver\.(ref|resource)\.(add|update|delete)$/.test(event.type)) return { type: 'other' };

  const data = event.data_base64 ? parseJson(Buffer.from(event.data_base64, 'base64').toString()) : event.data;
  const named = payload.safeParse(data).data;
  const object = {
    apiVersion: event.apiversion || named?.apiVersion || '',
    kind: event.kind || named?.kind || '',
    name: event.name || named?.metadata?.name || named?.name || '',
    namespace: event.namespace || named?.metadata?.namespace || named?.namespace || '',
  };
  if (!object.apiVersion || !object.kind || !object.name) refuse('The event does not give apiVersion, kind and name.');
  return { type: 'change', object };
}

function attributesOf(header: (name: string) => string | undefined): Record<string, string | undefined> {
  const names = ['specversion', 'id', 'source', 'type', 'apiversion', 'kind', 'name', 'namespace'];
  return Object.fromEntries(names.map((name) => [name, decodeHeader(header(`ce-${name}`))]));
}

// Senders may percent-encode a value, and older ones leave a bare "%" as it is.
function decodeHeader(value: string | undefined): string | undefined {
  try {
    return value && decodeURIComponent(value.replace(/^"(.*)"$/, '$1'));
  } catch {
    return value;
  }
}
