import type { StreamInfo } from '@nats-io/jetstream';
import { MEBIBYTE, SkillbusError, type StoreName } from '#protocol';
import type { Storage } from './storage.js';

const STORE_NAMES: StoreName[] = [
  'catalog',
  'files',
  'writes',
  'runs',
  'approvals',
  'connections',
  'attachments',
  'audit',
  'notices',
];

/** The rest is kept for changes to what is there, such as a write's outcome or a revocation. */
const SHARE_FOR_NEW_ENTRIES = 0.9;

export interface StoreUsage {
  bytes: number;
  /** Infinity if there is none. */
  limitBytes: number;
}

/** The variable of the registry that sets a store's limit. */
export function limitVariableOf(store: StoreName): string {
  return `SKILLBUS_${store === 'audit' ? 'AUDIT_STREAM' : store.toUpperCase()}_BYTES`;
}

/** The streams that exist for a store, one for each partition. A KV bucket is a stream too. */
export async function streamsOf(storage: Storage, store: StoreName): Promise<StreamInfo[]> {
  const { streams } = await storage.manager();
  const pattern = new RegExp(`^(KV_skillbus_${store}|SKILLBUS_${store.toUpperCase()})(_\\d+)?$`);
  const names: string[] = [];
  for await (const name of streams.names()) if (pattern.test(name)) names.push(name);
  return Promise.all(names.map((name) => streams.info(name)));
}

export function usageIn({ config, state }: StreamInfo): StoreUsage {
  return { bytes: state.bytes, limitBytes: config.max_bytes < 0 ? Infinity : config.max_bytes };
}

export async function usageOf(storage: Storage, store: StoreName): Promise<StoreUsage> {
  return totalOf(await streamsOf(storage, store));
}

function totalOf(streams: StreamInfo[]): StoreUsage {
  const partitions = streams.map(usageIn);
  return {
    bytes: sum(partitions.map(({ bytes }) => bytes)),
    limitBytes: partitions.length > 0 ? sum(partitions.map((each) => each.limitBytes)) : Infinity,
  };
}

/** A store that is made on first use is left out until then. */
export async function usageOfAll(storage: Storage): Promise<(StoreUsage & { store: StoreName })[]> {
  const usages = STORE_NAMES.map(async (store) => {
    const streams = await streamsOf(storage, store);
    return streams.length > 0 ? [{ store, ...totalOf(streams) }] : [];
  });
  return (await Promise.all(usages)).flat();
}

export function roomForNewEntries({ bytes, limitBytes }: StoreUsage): number {
  return SHARE_FOR_NEW_ENTRIES * limitBytes - bytes;
}

export function storeIsFull(store: StoreName, { limitBytes }: StoreUsage): SkillbusError {
  return SkillbusError.of(
    'UNAVAILABLE',
    `The broker's store "${store}" is full (${Math.round(limitBytes / MEBIBYTE)} MiB), so nothing ` +
      `was done. An operator can raise ${limitVariableOf(store)} on the registry.`,
  );
}

/** The claims' buckets have their count in their subject. Undefined for any other stream. */
export function partitionCountOf({ config }: StreamInfo): number | undefined {
  const count = /\.of(\d+)\.>$/.exec(config.subjects.join())?.[1];
  return count === undefined ? undefined : Number(count);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
