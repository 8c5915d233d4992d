import * as z from 'zod';

// Compiling schemas costs the first event 10 ms, and did not speed up a sweep. Each reads this as it is made.
z.config({ jitless: true });
