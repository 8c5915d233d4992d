import { expect, test } from 'vitest';
import { chooseProxy } from './choose-proxy.ts';

const proxyFor = (server, env, proxyUrl) => chooseProxy(new URL(server), env, proxyUrl)?.url.href;

test.each([
  ['https://api.lab.test:6443', '', true],
  ['https://api.lab.test:6443', '*', false],
  ['https://api.lab.test:6443', 'other.test, LAB.test ', false],
  ['https://api.lab.test:6443', '.lab.test', false],
  ['https://api.lab.test:6443', '*.lab.test', false],
  ['https://lab.test', 'lab.test', false],
  ['https://lab.test', '.lab.test', true],
  ['https://lab.test', '*.lab.test', true],
  ['https://api.mylab.test', 'lab.test', true],
  ['https://api.lab.test:6443', 'lab.test:6443', false],
  ['https://api.lab.test:6443', 'lab.test:443', true],
  ['https://api.lab.test', 'lab.test:443', false],
  ['https://api.lab.test', ',:443,', true],
  ['https://api.lab.test', '0.0.0.0/0', true],
  ['https://api.xn--bcher-kva.test', 'bücher.test', false],
  ['https://192.0.2.7:6443', '192.0.2.0/24', false],
  ['https://192.0.2.7:6443', '192.0.2.8/29', true],
  ['https://192.0.2.7:6443', '192.0.2.0/33', true],
  ['https://192.0.2.7:6443', '192.0.2.7', false],
  ['https://192.0.2.7:6443', '192.0.2.7:6443', false],
  ['https://192.0.2.7:6443', '192.0.2.7:443', true],
  ['https://192.0.2.7:6443', '::/0', true],
  ['https://[2001:db8::7]:6443', '2001:db8::/32', false],
  ['https://[2001:db8::7]:6443', '2001:DB8:0::7', false],
  ['https://[2001:db8::7]:6443', '[2001:db8::7]:6443', false],
  ['https://[2001:db8::7]:6443', '[2001:db8::7]:443', true],
  ['https://localhost:6443', '', false],
  ['https://127.0.0.2:6443', '', false],
  ['https://[::1]:6443', '', false],
])('%s with NO_PROXY %j is proxied: %s', (server, NO_PROXY, isProxied) => {
  expect(proxyFor(server, { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY })).toBe(
    isProxied ? 'http://proxy.test:3128/' : undefined,
  );
});

test('each scheme has its own variable, and upper case wins unless it is empty', () => {
  const env = { HTTPS_PROXY: 'http://a', https_proxy: 'http://b', HTTP_PROXY: '', http_proxy: 'http://c' };
  expect([proxyFor('https://x.test', env), proxyFor('http://x.test', env)]).toEqual(['http://a/', 'http://c/']);
  expect(proxyFor('https://x.test', { HTTP_PROXY: 'http://a' })).toBeUndefined();
  expect(proxyFor('https://x.test', { ...env, no_proxy: 'x.test' })).toBeUndefined();
});

test("the kubeconfig's proxy wins, even for loopback", () => {
  expect(proxyFor('https://127.0.0.1', { HTTPS_PROXY: 'http://a', NO_PROXY: '*' }, 'http://b')).toBe('http://b/');
});

test.each(['ftp://me:hunter2@p', 'http://me:hunter2@', 'http://me:12/hunter2@p', 'http://me:hunter2%@p'])(
  '%s is refused without showing the password',
  (HTTPS_PROXY) => {
    expect(() => proxyFor('https://x.test', { HTTPS_PROXY })).toThrow(/^The value of HTTPS_PROXY is not(?!.*hunter2)/);
  },
);
