// The program of the HTTP API that ContextForge and Skillbus both offer as an MCP tool.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from './listen.js';
import { answerWith } from './worker.js';
import { handler, type Input } from './workload.js';

const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
  void json(request).then((input) => {
    response.setHeader('Content-Type', 'application/json');
    response.end(JSON.stringify(handler(input as Input)));
  });
});

answerWith(() => listen(server));
