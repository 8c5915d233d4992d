import { request as httpRequest, type IncomingHttpHeaders } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { gunzip } from 'node:zlib';
import pLimit from 'p-limit';
import { MAX_CONNECTIONS } from './connection/endpoint.ts';

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** What `exchange` throws. */
export type ExchangeError = NodeJS.ErrnoException & { wasConnectionReused?: boolean; wasSilent?: boolean };

/** An answer that keeps coming may take this many times the limit on silence. */
const SILENCES_IN_ALL = 30;

/**
 * A page of a list usually fits, and is then not copied once more. V8 also counts all of this room as used, and so frees
 * the earlier pages sooner.
 */
const UNPACKED_AT_ONCE = 4 * 1024 * 1024;

/** One HTTP request. It fails when nothing has arrived for `silenceMs`. An answer in gzip is unpacked. */
export function exchange(
  url: URL,
  options: RequestOptions,
  body: string | undefined,
  silenceMs: number,
): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
    const send = url.protocol === 'https:' ? httpsRequest : httpRequest;
    const limitMs = silenceMs * SILENCES_IN_ALL;
    const endMs = Date.now() + limitMs;
    const request = send(url, { ...options, headers: { ...options.headers, ...length } }, (response) => {
      const { statusCode: status = 0, headers } = response;
      const chunks: Buffer[] = [];
      timer.refresh();
      response.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        if (Date.now() > endMs) fail(new Error(`its answer did not end within ${limitMs / 1000} s`));
        else timer.refresh();
      });
      response.on('error', fail);
      response.on('end', () => {
        clearTimeout(timer);
        const bytes = Buffer.concat(chunks);
        if (headers['content-encoding'] !== 'gzip') resolve({ status, headers, text: bytes.toString() });
        else
          gunzip(bytes, { chunkSize: UNPACKED_AT_ONCE }, (error, plain) =>
            error ? reject(error) : resolve({ status, headers, text: plain.toString() }),
          );
      });
    });
    const timer = setTimeout(
      () => fail(Object.assign(new Error(`no answer within ${silenceMs / 1000} s`), { wasSilent: true })),
      silenceMs,
    );
    function fail(error: Error): void {
      clearTimeout(timer);
      reject(Object.assign(error, { wasConnectionReused: request.reusedSocket }));
      request.destroy();
    }
    // With a string, Node would encode the headers as UTF-8 too.
    request.on('error', fail).end(body && Buffer.from(body));
  });
}

/**
 * A TLS handshake costs as much as several requests. So a new process, whose first event waits for it, begins with
 * few connections.
 */
export const SLOW_START = { connections: 4, ms: 200 };

/**
 * Starts a request only once a connection is free for it, so that its wait here is not taken for the server's silence.
 * If the server has really gone silent, the waiting requests fail at once, and not one timeout after another.
 */
export class RequestQueue {
  private readonly limit = pLimit(SLOW_START.connections);
  private widening: NodeJS.Timeout | undefined;
  private answerCount = 0;
  /** The latest timeout during which no other request was answered either. */
  private outage: unknown;

  run(request: () => Promise<Answer>): Promise<Answer> {
    this.widening ??= setTimeout(() => {
      this.limit.concurrency = MAX_CONNECTIONS;
    }, SLOW_START.ms).unref();
    const earlierOutage = this.outage;
    return this.limit(async () => {
      if (this.outage !== earlierOutage) throw this.outage;
      const countBefore = this.answerCount;
      try {
        const answer = await request();
        this.answerCount++;
        return answer;
      } catch (error) {
        if ((error as ExchangeError).wasSilent && this.answerCount === countBefore) this.outage = error;
        throw error;
      }
    });
  }
}
