import { execFileSync } from 'node:child_process';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { lazyFetchClasses } from './lazy-fetch-classes.mjs';

// Answers two requests, and says after each whether Node has loaded its fetch client.
const PROGRAM = `
import { createServer, get } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
const app = new Hono().get('/plain', (c) => c.json({})).get('/headers', (c) => c.json({}, 401, { a: '1', b: '2' }));
const server = createServer(getRequestListener(app.fetch)).listen(0, '127.0.0.1', async () => {
  for (const path of ['/plain', '/headers']) {
    const answer = await new Promise((resolve) => get({ host: '127.0.0.1', port: server.address().port, path }, resolve));
    console.log(answer.statusCode, answer.headers.b, process.moduleLoadList.some((name) => name.includes('undici')));
  }
  process.exit();
});`;

async function run(plugins) {
  const stdin = { contents: PROGRAM, resolveDir: import.meta.dirname };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    platform: 'node',
    write: false,
    logLevel: 'silent',
    plugins,
  });
  return execFileSync(process.execPath, { input: outputFiles[0].text, env: {} }).toString();
}

test("a plain answer does not load Node's fetch client, and one that needs it still works", async () => {
  expect(await run([])).toBe('200 undefined true\n401 2 true\n');
  expect(await run([lazyFetchClasses()])).toBe('200 undefined false\n401 2 true\n');
});

test('an edit that matches nothing fails the build', async () => {
  await expect(run([lazyFetchClasses({ 'hono/dist/context.js': [['gone', '']] })])).rejects.toThrow('no longer has');
});
