import { IsOptional } from 'class-validator';
import type { HealthRequest } from '#protocol';
import { IsText, PageDto } from '#runtime';
import { IsOptionalTime } from '../reading/requests.js';

export class HealthDto extends PageDto implements HealthRequest {
  @IsOptional()
  @IsText(64)
  name?: string;

  @IsOptionalTime()
  since?: string;
}
