/**
 * @typedef {{ query: string, max_price_cents?: number }} Input
 * @typedef {{ sku: string, name: string, price_cents: number }} Product
 */

/** @type {import('skillbus').Handler<Input, { products: Product[] }>} */
export default async function searchProducts({ query, max_price_cents = Infinity }, ctx) {
  const response = await fetch(`${ctx.variables.SHOP_URL}/products`, { signal: ctx.signal });
  if (!response.ok) throw new Error(`The shop answered ${response.status}.`);

  /** @type {Product[]} */
  const catalogue = await response.json();
  const words = query.toLowerCase().split(/\s+/);
  const products = catalogue
    .filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)))
    .filter(({ price_cents }) => price_cents <= max_price_cents);
  return { products };
}
