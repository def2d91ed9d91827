import { IsOptional } from 'class-validator';
import type { DescribeRequest, ListRequest, ReadFileRequest } from '#protocol';
import { IsText, PageDto } from '#runtime';

export class ListDto extends PageDto implements ListRequest {
  @IsOptional()
  @IsText()
  domain?: string;
}

export class DescribeDto implements DescribeRequest {
  @IsText()
  name!: string;

  @IsOptional()
  @IsText()
  version?: string;
}

export class ReadFileDto extends DescribeDto implements ReadFileRequest {
  @IsText(1024)
  path!: string;
}
