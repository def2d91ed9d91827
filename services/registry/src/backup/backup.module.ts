import { Module } from '@nestjs/common';
import { ConnectionsModule } from '../connections/connections.module.js';
import { BackupController } from './backup.controller.js';
import { RestoreController } from './restore.controller.js';

@Module({ imports: [ConnectionsModule], controllers: [BackupController, RestoreController] })
export class BackupModule {}
