// Needs SKILLBUS_URL (nats:// or http://) and SKILLBUS_KEY.
import { connect } from 'skillbus';

const skillbus = await connect();
try {
  const reply = await skillbus.invoke<{ status: string }>('get_order_status', {
    order_id: '2024052112345678',
  });
  if (!reply.ok) throw new Error(`${reply.error.code}: ${reply.error.message}`);
  console.log(`status: ${reply.output.status}`);

  const receipt = await skillbus.receipt(reply.meta.request_id);
  console.log(`receipt: ${receipt.outcome}`);
} finally {
  await skillbus.close();
}
