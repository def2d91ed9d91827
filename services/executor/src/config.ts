import { homedir } from 'node:os';
import { join } from 'node:path';
import { IsIn, IsOptional, IsString, Matches } from 'class-validator';
import { type Track, TRACKS } from '#protocol';
import { IsWholeNumber, ServiceConfig } from '#runtime';

export class ExecutorConfig extends ServiceConfig {
  @Matches(/^[\w-]{1,64}$/, { message: '$property must be a domain name, such as orders' })
  domain = 'default';

  /** Without it, only the domain's HTTP skills are served. */
  @IsOptional()
  skillsDir?: string;

  @IsIn(TRACKS)
  track: Track = 'stable';

  @IsString()
  cacheDir = join(homedir(), '.cache', 'skillbus', 'executor');

  /** Resident memory, for each handler process. */
  @IsWholeNumber(96, 65_536)
  handlerMemoryMb = 512;

  @IsWholeNumber(1, 86_400_000)
  handlerIdleMs = 300_000;

  @IsWholeNumber(1, 4096)
  maxHandlerProcesses = 64;

  @IsString()
  python = 'python3';
}
