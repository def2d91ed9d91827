import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Acting, type Actor, Operation } from '#access';
import type { SearchResult } from '#protocol';
import { SearchDto } from './search.dto.js';
import { SearchService } from './search.service.js';

@Controller()
export class SearchController {
  constructor(private readonly searches: SearchService) {}

  @Operation('search')
  search(@Acting() { key }: Actor, @Payload() request: SearchDto): Promise<SearchResult> {
    return this.searches.search(key, request);
  }
}
