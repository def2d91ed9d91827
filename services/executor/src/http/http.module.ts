import { Module } from '@nestjs/common';
import { ENVIRONMENT, type Environment, loadConfig } from '#runtime';
import { HostPolicy } from '../policy/host-policy.js';
import { PolicyModule } from '../policy/policy.module.js';
import { HttpConfig } from './config.js';
import { HttpRunner } from './http-runner.js';

@Module({
  imports: [PolicyModule],
  providers: [
    {
      provide: HttpRunner,
      inject: [ENVIRONMENT, HostPolicy],
      useFactory: (env: Environment, policy: HostPolicy) =>
        new HttpRunner(loadConfig(HttpConfig, env), policy),
    },
  ],
  exports: [HttpRunner],
})
export class HttpModule {}
