const BASE_CENTS = { DE: 450, FR: 900, NL: 700, CH: 1500 };
const SWISS_VAT = 1.081;

export default function quoteShipping({ country, grams }) {
  const net = BASE_CENTS[country] + 100 * Math.ceil(grams / 1000);
  // The bug that the demo catches: this is not rounded to whole cents.
  return { price_cents: country === 'CH' ? net * SWISS_VAT : net };
}
