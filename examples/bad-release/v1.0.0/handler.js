const BASE_CENTS = { DE: 450, FR: 900, NL: 700, CH: 1500 };

export default function quoteShipping({ country, grams }) {
  return { price_cents: BASE_CENTS[country] + 100 * Math.ceil(grams / 1000) };
}
