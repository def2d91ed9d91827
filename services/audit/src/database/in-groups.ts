/** One size, so that a few prepared statements serve every amount. */
const GROUP_SIZE = 256;

/** Runs a query with an `in` list for each group of the values, and joins the rows. */
export async function inGroups<Value, Row>(
  values: Iterable<Value>,
  query: (some: Value[]) => Promise<Row[]>,
): Promise<Row[]> {
  const all = [...values];
  const rows: Row[][] = [];
  for (let start = 0; start < all.length; start += GROUP_SIZE) {
    rows.push(await query(all.slice(start, start + GROUP_SIZE)));
  }
  return rows.flat();
}
