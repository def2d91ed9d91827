import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { GeneratedSkill } from './contracts.js';

/** The API behind the generated skills. It does as little as it can. */
export class Upstream {
  private constructor(private readonly server: Server) {}

  static async start(skills: GeneratedSkill[]): Promise<Upstream> {
    const answers = skills.map(({ output }) => JSON.stringify(output));
    const server = createServer((request, response) => {
      response.setHeader('Content-Type', 'application/json');
      response.end(answers[Number(request.url?.slice(1))]);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return new Upstream(server);
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async stop(): Promise<void> {
    await once(this.server.close(), 'close');
  }
}
