import { request as httpRequest, type IncomingHttpHeaders } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { gunzip } from 'node:zlib';

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** What `exchange` throws. */
export type ExchangeError = NodeJS.ErrnoException & { wasConnectionReused?: boolean; wasSilent?: boolean };

/** An answer that keeps coming may take this many times the limit on silence. */
const SILENCES_IN_ALL = 30;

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
          gunzip(bytes, (error, plain) =>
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
