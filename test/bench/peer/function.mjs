// The function that a user would otherwise write, on Knative's own Node runtime. It reads the pool, and does nothing else.
import { Server } from 'node:net';
import { CustomObjectsApi, KubeConfig } from '@kubernetes/client-node';
import runtime from 'faas-js-runtime';

// The runtime has no setting for its address, and would listen on every interface.
const { listen } = Server.prototype;
Server.prototype.listen = function (_, ...rest) {
  return listen.call(this, { host: '127.0.0.1', port: 0 }, ...rest);
};

const config = new KubeConfig();
config.loadFromDefault();
const api = config.makeApiClient(CustomObjectsApi);
const pools = { group: 'machineconfiguration.openshift.io', version: 'v1', plural: 'machineconfigpools' };

const server = await runtime.start(async (_context, event) => {
  const pool = await api.getClusterCustomObject({ ...pools, name: event.data.name });
  return { statusCode: 202, body: { paused: pool.spec.paused } };
});
console.log(JSON.stringify({ msg: 'listening', port: server.address().port }));
