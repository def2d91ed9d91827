/**
 * @typedef {{ topic: string, summary: string, reply_to: string }} Input
 * @typedef {{ ticket_id: string, reply_within_hours: number }} Output
 */

/** @type {import('skillbus').Handler<Input, Output>} */
export default async function createTicket(input, ctx) {
  const customer = encodeURIComponent(ctx.user);
  const response = await fetch(`${ctx.variables.SHOP_URL}/customers/${customer}/tickets`, {
    method: 'POST',
    headers: {
      Authorization: `Bearer ${ctx.secrets.SHOP_TOKEN}`,
      'Content-Type': 'application/json',
      'Idempotency-Key': encodeURIComponent(ctx.idempotencyKey),
    },
    body: JSON.stringify(input),
  });
  if (!response.ok) throw new Error(`The shop answered ${response.status}.`);

  const { id, reply_within_hours } = await response.json();
  return { ticket_id: id, reply_within_hours };
}
