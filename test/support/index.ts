export { BrokerNode } from './broker-node.js';
export { eventually } from './eventually.js';
export { type Files, removeFolder, temporaryFolder, writeFiles } from './files.js';
export { type MeshOptions, TestMesh } from './mesh.js';
export { type MockUpstream, type SeenRequest, startUpstream } from './mock-upstream.js';
export { CLI, cleanEnvironment, ROOT } from './paths.js';
export { type Exit, isRunning, TestProcess } from './process.js';
export { ServiceProcess } from './service-process.js';
export { sourcesOf } from './sources.js';
