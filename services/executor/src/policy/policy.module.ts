import { Module } from '@nestjs/common';
import { HostPolicy } from './host-policy.js';
import { PrivatePaths } from './private-paths.js';
import { ReachPolicy } from './reach.js';

const providers = [HostPolicy, PrivatePaths, ReachPolicy];

@Module({ providers, exports: providers })
export class PolicyModule {}
