import * as z from 'zod';

// Compiling schemas costs the first event 10 ms, and does not speed up a sweep. A schema reads this setting when it is
// created, so this file must be imported before any schema.
z.config({ jitless: true });
