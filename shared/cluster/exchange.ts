import { request as httpRequest, type IncomingHttpHeaders } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** What `exchange` throws. */
export type ExchangeError = NodeJS.ErrnoException & { wasConnectionReused?: boolean };

/** One HTTP request. The time limit covers all of it, from waiting for a connection to the body's last byte. */
export function exchange(
  url: URL,
  options: RequestOptions,
  body: string | undefined,
  limitMs: number,
): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
    const send = url.protocol === 'https:' ? httpsRequest : httpRequest;
    const request = send(url, { ...options, headers: { ...options.headers, ...length } }, (response) => {
      const chunks: Buffer[] = [];
      response.on('data', (chunk: Buffer) => chunks.push(chunk));
      response.on('error', fail);
      response.on('end', () => {
        clearTimeout(timer);
        resolve({
          status: response.statusCode ?? 0,
          headers: response.headers,
          text: Buffer.concat(chunks).toString(),
        });
      });
    });
    const timer = setTimeout(() => fail(new Error(`no answer within ${limitMs / 1000} s`)), limitMs);
    function fail(error: Error): void {
      clearTimeout(timer);
      reject(Object.assign(error, { wasConnectionReused: request.reusedSocket }));
      request.destroy();
    }
    // With a string, Node would encode the headers as UTF-8 too.
    request.on('error', fail).end(body && Buffer.from(body));
  });
}
