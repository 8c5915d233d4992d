interface Lane<T> {
  running: Promise<unknown>;
  /** The runs that wait their turn, by the name under which callers share them. */
  waiting: Map<string, Promise<T>>;
}

/** Runs for one id never overlap, and callers that arrive during a run share the one run that follows it. */
export class Coalescer<T> {
  private readonly lanes = new Map<string, Lane<T>>();

  get size(): number {
    return this.lanes.size;
  }

  has(id: string): boolean {
    return this.lanes.has(id);
  }

  /**
   * Only callers with the same `sharedWith` share a run, so that a forced run is never answered with a dry run. `work`
   * is told whether it had to wait for an earlier run.
   */
  run(id: string, work: (waited: boolean) => Promise<T>, sharedWith = ''): Promise<T> {
    const busy = this.lanes.get(id);
    const shared = busy?.waiting.get(sharedWith);
    if (shared) return shared;

    const lane = busy ?? { running: Promise.resolve(), waiting: new Map() };
    const result = lane.running.then(() => {
      lane.waiting.delete(sharedWith);
      return work(busy !== undefined);
    });
    const release = (): void => {
      if (lane.running === settled) this.lanes.delete(id);
    };
    const settled = result.then(release, release);
    lane.running = settled;
    if (busy) lane.waiting.set(sharedWith, result);
    this.lanes.set(id, lane);
    return result;
  }
}
