import type { Handler } from 'skillbus';

interface Input {
  sku: string;
  quantity: number;
}

interface Output {
  reservation_id: string;
  remaining: number;
}

/** An error whose `code` is in the contract reaches the caller as that error. */
class DeclaredError extends Error {
  constructor(
    readonly code: 'UNKNOWN_SKU' | 'OUT_OF_STOCK',
    message?: string,
  ) {
    super(message);
  }
}

const reserveStock: Handler<Input, Output> = async ({ sku, quantity }, ctx) => {
  const { SHOP_URL = '' } = ctx.variables;
  const { SHOP_TOKEN = '' } = ctx.secrets;

  // No `ctx.signal` here: a write that is left to finish has its true outcome stored.
  const response = await fetch(`${SHOP_URL}/stock/${encodeURIComponent(sku)}/reservations`, {
    method: 'POST',
    headers: {
      Authorization: `Bearer ${SHOP_TOKEN}`,
      'Content-Type': 'application/json',
      'Idempotency-Key': encodeURIComponent(ctx.idempotencyKey),
    },
    body: JSON.stringify({ quantity }),
  });
  if (response.status === 404) throw new DeclaredError('UNKNOWN_SKU');
  if (response.status === 409) {
    const { available } = (await response.json()) as { available: number };
    throw new DeclaredError('OUT_OF_STOCK', `Only ${available} of ${sku} are in stock.`);
  }
  if (!response.ok) throw new Error(`The shop answered ${response.status}.`);

  const { id, available } = (await response.json()) as { id: string; available: number };
  ctx.log(`Reserved ${quantity} of ${sku} as ${id}.`);
  return { reservation_id: id, remaining: available };
};

export default reserveStock;
