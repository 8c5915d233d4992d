import type { KubeObject } from '../openshift/meta.ts';

/** Measured as JSON. It is enough for about two dozen rendered configs. */
const MAX_SIZE = 4 * 1024 * 1024;

/** Large objects as they were last read, by id. When it is full, those that were used longest ago go first. */
export class KeptObjects {
  private readonly entries = new Map<string, { object: KubeObject; size: number }>();
  private readonly maxSize: number;
  private size = 0;

  constructor(maxSize = MAX_SIZE) {
    this.maxSize = maxSize;
  }

  get(id: string): KubeObject | undefined {
    const entry = this.entries.get(id);
    // A Map keeps the order of insertion, so this moves the entry to the end.
    if (entry && this.entries.delete(id)) this.entries.set(id, entry);
    return entry?.object;
  }

  /** Without an object, the earlier one is only forgotten. */
  set(id: string, object: KubeObject | undefined): void {
    this.forget(id);
    if (!object) return;
    const size = JSON.stringify(object).length;
    this.entries.set(id, { object, size });
    this.size += size;
    for (const oldest of this.entries.keys()) {
      if (this.size <= this.maxSize) break;
      this.forget(oldest);
    }
  }

  private forget(id: string): void {
    this.size -= this.entries.get(id)?.size ?? 0;
    this.entries.delete(id);
  }
}
