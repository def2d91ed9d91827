import { All, Controller, type OnApplicationShutdown, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { MCP_PATH } from '#protocol';
import { Broker, Lifecycle, Logger, Metrics } from '#service-kit';
import { McpKeys } from './mcp-keys.js';
import type { McpRequest, McpService } from './mcp.service.js';

@Controller()
export class McpController implements OnApplicationShutdown {
  private mcp?: Promise<McpService>;

  constructor(
    private readonly broker: Broker,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
    private readonly metrics: Metrics,
    private readonly keys: McpKeys,
  ) {}

  @All(MCP_PATH)
  async serve(@Req() request: McpRequest, @Res() response: FastifyReply): Promise<void> {
    const mcp = await (this.mcp ??= this.load());
    await mcp.serve(request, response.header('Cache-Control', 'no-store'));
  }

  async onApplicationShutdown(): Promise<void> {
    await (await this.mcp)?.acknowledgements.drain();
  }

  /** The SDK takes long to load, and many a mesh never needs it. */
  private async load(): Promise<McpService> {
    const { McpService } = await import('./mcp.service.js');
    return new McpService(this.broker, this.lifecycle, this.logger, this.metrics, this.keys);
  }
}
