import pLimit from 'p-limit';
import { MAX_CONNECTIONS } from './connection/endpoint.ts';
import type { Answer, ExchangeError } from './exchange.ts';

/**
 * Starts a request only once a connection is free for it, so that its wait here is not taken for the server's silence.
 * If the server has really gone silent, the waiting requests fail at once, and not one timeout after another.
 */
export class RequestQueue {
  private readonly limit = pLimit(MAX_CONNECTIONS);
  private answerCount = 0;
  /** The latest timeout during which no other request was answered either. */
  private outage: unknown;

  run(request: () => Promise<Answer>): Promise<Answer> {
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
