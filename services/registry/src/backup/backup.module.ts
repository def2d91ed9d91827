import { Module } from '@nestjs/common';
import { BackupController } from './backup.controller.js';
import { RestoreController } from './restore.controller.js';

@Module({ controllers: [BackupController, RestoreController] })
export class BackupModule {}
