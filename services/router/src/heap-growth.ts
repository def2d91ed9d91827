import { Injectable } from '@nestjs/common';
import { Catalog } from '#mesh-state';
import { limitHeapGrowth } from '#service-kit';

const LARGE_CATALOG_ENTRIES = 5000;

/** V8's usual room for garbage would multiply the memory that a large catalog takes. */
@Injectable()
export class HeapGrowth {
  constructor(catalog: Catalog) {
    const limitIfLarge = (): void => {
      if (catalog.size < LARGE_CATALOG_ENTRIES) return;
      limitHeapGrowth();
      catalog.events.off('change', limitIfLarge);
    };
    catalog.events.on('change', limitIfLarge);
  }
}
