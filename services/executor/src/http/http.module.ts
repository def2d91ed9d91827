import { Module } from '@nestjs/common';
import { ENVIRONMENT, type Environment, loadConfig } from '#runtime';
import { HttpConfig } from './config.js';
import { HttpRunner } from './http-runner.js';

@Module({
  providers: [
    {
      provide: HttpRunner,
      inject: [ENVIRONMENT],
      useFactory: (env: Environment) => new HttpRunner(loadConfig(HttpConfig, env)),
    },
  ],
  exports: [HttpRunner],
})
export class HttpModule {}
