import { randomUUID } from 'node:crypto';
import type { Call, Output } from '../workload.js';
import { postTo } from './http.js';

export function restateClient(url: string): Call {
  const post = postTo(url);
  return async (input) => {
    const { text } = await post(input, { 'idempotency-key': randomUUID() });
    return JSON.parse(text) as Output;
  };
}
