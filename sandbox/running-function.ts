import { randomUUID } from 'node:crypto';
import { type IncomingHttpHeaders, request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { parseJson } from '../shared/data.ts';
import { PoolwardenError } from '../shared/errors.ts';
import type { Reference } from './manifest.ts';
import { asInImage } from './package-files.ts';
import { Child } from './processes.ts';

const logLine = z.looseObject({ msg: z.string(), port: z.number().optional() });
export type LogLine = z.output<typeof logLine>;

interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

interface Delivery {
  headers: Record<string, string>;
  body?: string;
}

function envelope(type: string, source: string): Record<string, string> {
  return { 'ce-specversion': '1.0', 'ce-id': randomUUID(), 'ce-type': type, 'ce-source': source };
}

/** What an ApiServerSource in Reference mode sends. */
export function changeEvent({ apiVersion, kind, metadata }: Reference, verb = 'update'): Delivery {
  const { name, namespace } = metadata;
  const attributes = { 'ce-apiversion': apiVersion, 'ce-kind': kind, 'ce-name': name, 'ce-namespace': namespace ?? '' };
  return {
    headers: {
      ...envelope(`dev.knative.apiserver.ref.${verb}`, 'sandbox'),
      ...attributes,
      'content-type': 'application/json',
    },
    body: JSON.stringify({ apiVersion, kind, name, namespace }),
  };
}

/** The built bundle, serving one function in a process of its own. */
export class RunningFunction {
  readonly name: string;
  readonly env: NodeJS.ProcessEnv;
  readonly child: Child;
  readonly ready: Promise<this>;
  url = '';
  onLog: (line: LogLine) => void = () => {};

  constructor(name: string, env: NodeJS.ProcessEnv, [command, ...args] = [process.execPath, ...asInImage()]) {
    this.name = name;
    this.env = env;
    this.child = new Child(command ?? '', [...args, 'serve', name], { HOST: '127.0.0.1', PORT: '0', ...env });
    this.ready = new Promise((resolve, reject) => {
      const { stdout } = this.child.process;
      if (stdout) {
        createInterface(stdout).on('line', (text) => {
          const line = logLine.safeParse(parseJson(text)).data;
          if (line) this.onLog(line);
          if (line?.msg !== 'listening') return;
          this.url = `http://127.0.0.1:${line.port}`;
          resolve(this);
        });
      }
      void this.child.exited.then(() =>
        reject(
          new PoolwardenError('Sandbox', `The function ${name} stopped. Its last output was:\n${this.child.tail}`),
        ),
      );
    });
  }

  post({ headers, body }: Delivery, path = '/'): Promise<Answer> {
    const options = { method: 'POST', headers, signal: AbortSignal.timeout(300_000) };
    return new Promise((resolve, reject) => {
      const sent = request(new URL(path, this.url), options, (answer) => {
        text(answer).then((text) => resolve({ status: answer.statusCode ?? 0, headers: answer.headers, text }), reject);
      });
      // With a string, Node would encode the headers as UTF-8 too.
      sent.on('error', reject).end(body && Buffer.from(body));
    });
  }

  notify(object: Reference, verb?: string): Promise<Answer> {
    return this.post(changeEvent(object, verb));
  }

  /** Sends what a PingSource sends, which makes the function check every object. */
  sweep(): Promise<Answer> {
    return this.post({
      headers: envelope('dev.knative.sources.ping', `/apis/v1/namespaces/poolwarden/pingsources/${this.name}`),
    });
  }

  retry(token: string, asked: object = {}): Promise<Answer> {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    return this.post({ headers, body: JSON.stringify(asked) }, '/retry');
  }
}
