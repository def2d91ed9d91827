import { homedir } from 'node:os';
import { join } from 'node:path';
import { Transform } from 'class-transformer';
import { IsIn, IsOptional, IsString, Matches } from 'class-validator';
import { isStepList, LONGEST_HOLD_MS, type Track, TRACKS } from '#protocol';
import { IsText, IsWholeNumber, Satisfies, ServiceConfig } from '#runtime';

export class ExecutorConfig extends ServiceConfig {
  @Matches(/^[\w-]{1,64}$/, { message: '$property must be a domain name, such as orders' })
  domain = 'default';

  /** Without it, only the domain's HTTP skills are served. */
  @IsOptional()
  skillsDir?: string;

  @IsIn(TRACKS)
  track: Track = 'stable';

  /** A canary executor asks for a rollout at this weight or, without one, by steps. */
  @IsOptional()
  @Transform(({ value }) => Number(value))
  @Satisfies(isPercentage, '$property must be a percentage from 0 to 100, such as 10')
  canaryWeight?: number;

  @IsOptional()
  @Transform(({ value }) => String(value).split(',').map(Number))
  @Satisfies(isStepList, '$property must be rising percentages, such as 1,5,20,100')
  canarySteps?: number[];

  @IsOptional()
  @IsWholeNumber(0, LONGEST_HOLD_MS)
  canaryHoldMs?: number;

  /** Recorded with each version that this executor publishes. */
  @IsOptional()
  @IsText()
  commit?: string;

  @IsOptional()
  @IsText(512)
  image?: string;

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

function isPercentage(value: unknown): boolean {
  return typeof value === 'number' && value >= 0 && value <= 100;
}
