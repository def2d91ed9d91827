import { Module } from '@nestjs/common';
import { AuthCallout } from './auth-callout.js';
import { McpKeysController } from './mcp-keys.controller.js';
import { WhoamiController } from './whoami.controller.js';

@Module({ controllers: [McpKeysController, WhoamiController], providers: [AuthCallout] })
export class AuthModule {}
