export interface Product {
  sku: string;
  name: string;
  price_cents: number;
  available: number;
  /** Units sold on each of the last seven days. */
  daily_sales: number[];
}

export interface Order {
  id: string;
  customer: string;
  total_cents: number;
  shipping: {
    status: 'pending' | 'shipped' | 'delivered';
    address: string;
    carrier?: string;
  };
}

export function sampleProducts(): Product[] {
  return [
    product('KETTLE-01', 'Steel kettle, 1.7 l', 3900, 42, [5, 7, 6, 4, 8, 6, 6]),
    product('MUG-01', 'Stoneware mug, blue', 1200, 5000, [30, 28, 35, 31, 29, 40, 38]),
    product('MUG-02', 'Travel mug, 400 ml', 2400, 0, [9, 12, 10, 4, 0, 0, 0]),
    product('TEA-01', 'Green tea, 100 g', 850, 120, [11, 9, 14, 10, 12, 13, 8]),
  ];
}

/** Made-up figures that differ from week to week. */
export function archivedSales(weeksAgo: number): { sku: string; sold: number }[] {
  return sampleProducts().map(({ sku, daily_sales }) => {
    return { sku, sold: 7 * (daily_sales[weeksAgo % 7] ?? 0) };
  });
}

export function sampleOrders(): Order[] {
  const address = '1 Example Street, Sampletown';
  const carrier = 'Example Post';
  return [
    {
      id: '2024052112345678',
      customer: 'customer-1',
      total_cents: 5100,
      shipping: { status: 'shipped', address, carrier },
    },
    {
      id: '2024052230417265',
      customer: 'customer-1',
      total_cents: 1700,
      shipping: { status: 'pending', address },
    },
    {
      id: '2024050977203941',
      customer: 'customer-1',
      total_cents: 2400,
      shipping: { status: 'delivered', address, carrier },
    },
    {
      id: '2024031558160327',
      customer: 'customer-2',
      total_cents: 3900,
      shipping: { status: 'delivered', address, carrier },
    },
  ];
}

function product(
  sku: string,
  name: string,
  price_cents: number,
  available: number,
  daily_sales: number[],
): Product {
  return { sku, name, price_cents, available, daily_sales };
}
