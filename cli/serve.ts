import './zod-without-jit.ts';
import { destination, pino, stdTimeFunctions } from 'pino';
import { findFunction, SKIP_RULES } from '../functions/index.ts';
import { Api } from '../shared/cluster/api.ts';
import { type ClusterChoice, findCredentials } from '../shared/cluster/credentials.ts';
import { liveCluster } from '../shared/engine/runtime.ts';
import { createApp } from '../shared/http/app.ts';
import { listen } from '../shared/http/server.ts';
import { HOST, LOG_LEVEL, MODE, OWN_NAMESPACE, PORT, Settings } from '../shared/settings.ts';

/** Runs one function until SIGTERM or SIGINT. */
export async function serve(name: string, choice: ClusterChoice): Promise<void> {
  const fn = findFunction(name);
  const settings = new Settings(process.env);
  const mode = settings.get(MODE);
  const skippedRules = settings.get(SKIP_RULES);
  const address = { host: settings.get(HOST), port: settings.get(PORT) };
  const log = pino(
    {
      level: settings.get(LOG_LEVEL),
      base: { function: fn.name },
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    destination({ dest: 1, sync: true }),
  );
  const api = new Api(findCredentials(choice, process.env));
  const runtime = { ...liveCluster(api, settings.get(OWN_NAMESPACE), 'function'), log, mode, skippedRules, settings };
  const { app, engine } = createApp(fn, runtime, api);
  const server = await listen(app, address);

  // As PID 1, Node has no default handler for these.
  const signalled = new Promise((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
  log.info({ port: server.port, mode }, 'listening');
  log.info({ signal: await signalled }, 'draining');
  engine.stopLookingAgain();
  await server.drain();
  log.info('stopped');
}
