import { Module } from '@nestjs/common';
import { AccountStore } from '#mesh-state';
import { ConnectionsController } from './connections.controller.js';

@Module({
  controllers: [ConnectionsController],
  providers: [AccountStore],
  exports: [AccountStore],
})
export class ConnectionsModule {}
