import { Module } from '@nestjs/common';
import { AccountStore } from '#mesh-state';
import { CallAccounts } from './call-accounts.js';
import { ConnectFlow } from './connect-flow.js';
import { ConnectedAccounts } from './connected-accounts.js';
import { ConnectionEvents } from './connection-events.js';
import { ConnectionsController } from './connections.controller.js';
import { Links } from './links.js';
import { OAuthClient } from './oauth-client.js';
import { Renewals } from './renewals.js';
import { TokenSource } from './token-source.js';

const FOR_STAGES = [AccountStore, CallAccounts, Renewals, TokenSource];

@Module({
  controllers: [ConnectionsController],
  providers: [...FOR_STAGES, ConnectFlow, ConnectedAccounts, ConnectionEvents, Links, OAuthClient],
  exports: FOR_STAGES,
})
export class ConnectionsModule {}
