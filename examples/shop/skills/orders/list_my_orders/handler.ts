import type { Handler } from 'skillbus';

type Status = 'pending' | 'shipped' | 'delivered';

interface Input {
  status?: Status;
  limit: number;
}

interface Output {
  orders: { order_id: string; status: Status; total_cents: number }[];
}

interface ShopOrder {
  id: string;
  total_cents: number;
  shipping: { status: Status };
}

const listMyOrders: Handler<Input, Output> = async ({ status, limit }, ctx) => {
  // The contract guarantees all three: see `variables`, `secrets` and `requires_user`.
  const { SHOP_URL = '' } = ctx.variables;
  const { SHOP_TOKEN = '' } = ctx.secrets;
  const customer = encodeURIComponent(ctx.user ?? '');

  const response = await fetch(`${SHOP_URL}/customers/${customer}/orders`, {
    headers: { Authorization: `Bearer ${SHOP_TOKEN}` },
    signal: ctx.signal,
  });
  if (!response.ok) throw new Error(`The shop answered ${response.status}.`);

  const orders = ((await response.json()) as ShopOrder[])
    .map(({ id, shipping, total_cents }) => ({
      order_id: id,
      status: shipping.status,
      total_cents,
    }))
    .filter((order) => status === undefined || order.status === status)
    .sort((a, b) => b.order_id.localeCompare(a.order_id));
  return { orders: orders.slice(0, limit) };
};

export default listMyOrders;
