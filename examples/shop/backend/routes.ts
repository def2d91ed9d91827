import { archivedSales, type Product, sampleOrders, sampleProducts } from './data.js';
import type { Answer, Route } from './listener.js';
import { travelRoutes } from './travel-routes.js';

const NOT_FOUND: Answer = [404, { error: 'not_found' }];

export function shopRoutes(): Route[] {
  return [
    ...orderRoutes(),
    ...inventoryRoutes(),
    ...reportRoutes(),
    ...supportRoutes(),
    ...travelRoutes(),
  ];
}

function orderRoutes(): Route[] {
  const orders = sampleOrders();
  const refunded = new Map<string, number>();
  let refunds = 0;
  const ordersOf = (customer?: string) => orders.filter((order) => order.customer === customer);
  return [
    {
      method: 'GET',
      path: /^\/orders\/([^/]+)$/,
      answer: ({ params: [id] }) => found(orders.find((order) => order.id === id)),
    },
    {
      method: 'GET',
      path: /^\/customers\/([^/]+)\/orders$/,
      answer: ({ params: [customer] }) => [200, ordersOf(customer)],
    },
    {
      method: 'PUT',
      path: /^\/customers\/([^/]+)\/orders\/([^/]+)\/address$/,
      answer({ params: [customer, id], body }) {
        const order = ordersOf(customer).find((order) => order.id === id);
        if (!order) return NOT_FOUND;
        if (order.shipping.status !== 'pending') return [409, { error: 'already_shipped' }];
        order.shipping.address = String(body.address);
        return [200, order];
      },
    },
    {
      method: 'POST',
      path: /^\/customers\/([^/]+)\/orders\/([^/]+)\/refunds$/,
      answer({ params: [customer, id], body }) {
        const order = ordersOf(customer).find((order) => order.id === id);
        if (!order) return NOT_FOUND;
        const total = (refunded.get(order.id) ?? 0) + Number(body.amount_cents);
        if (!(total <= order.total_cents)) return [409, { error: 'amount_too_high' }];
        refunded.set(order.id, total);
        return [201, { id: `refund-${++refunds}`, refundable_cents: order.total_cents - total }];
      },
    },
  ];
}

function inventoryRoutes(): Route[] {
  const products = sampleProducts();
  const stocktake = sampleProducts();
  let reservations = 0;
  return [
    {
      method: 'GET',
      path: /^\/products$/,
      open: true,
      answer: () => [
        200,
        products.map(({ sku, name, price_cents }) => ({ sku, name, price_cents })),
      ],
    },
    {
      method: 'GET',
      path: /^\/stock\/([^/]+)$/,
      answer: ({ params: [sku] }) => found(withSku(products, sku)),
    },
    {
      method: 'GET',
      path: /^\/stocktake\/([^/]+)$/,
      answer: ({ params: [sku] }) => found(withSku(stocktake, sku)),
    },
    {
      method: 'POST',
      path: /^\/stock\/([^/]+)\/reservations$/,
      answer({ params: [sku], body }) {
        const product = withSku(products, sku);
        const quantity = Number(body.quantity);
        if (!product) return NOT_FOUND;
        if (!Number.isInteger(quantity) || quantity < 1) return [400, { error: 'bad_quantity' }];
        if (quantity > product.available) return [409, { available: product.available }];
        product.available -= quantity;
        return [201, { id: `reservation-${++reservations}`, available: product.available }];
      },
    },
  ];
}

function reportRoutes(): Route[] {
  const products = sampleProducts().map(({ name, daily_sales, available }) => {
    return { name, sold: daily_sales.reduce((sum, units) => sum + units), available };
  });
  let [reports, messages] = [0, 0];
  return [
    { method: 'GET', path: /^\/sales$/, answer: () => [200, { products }] },
    {
      method: 'GET',
      path: /^\/sales\/archive$/,
      delayMs: 1000,
      answer: ({ query }) => [200, archivedSales(Number(query.get('weeks_ago')))],
    },
    { method: 'POST', path: /^\/reports$/, answer: () => [201, { id: `report-${++reports}` }] },
    { method: 'POST', path: /^\/messages$/, answer: () => [201, { id: `message-${++messages}` }] },
  ];
}

function supportRoutes(): Route[] {
  let tickets = 0;
  return [
    {
      method: 'POST',
      path: /^\/customers\/([^/]+)\/tickets$/,
      answer: ({ body }) => [
        201,
        { id: `ticket-${++tickets}`, reply_within_hours: body.topic === 'payment' ? 4 : 24 },
      ],
    },
  ];
}

function withSku(products: Product[], sku?: string): Product | undefined {
  return products.find((product) => product.sku === sku);
}

function found(value: unknown): Answer {
  return value === undefined ? NOT_FOUND : [200, value];
}
