import { expect, it } from '@jest/globals';
import { nearDuplicatesOf } from './near-duplicates.js';

const others = [
  { name: 'get_order_status', description: 'Look up the delivery status of one paid order.' },
  { name: 'query_invoice', description: '查询发票的开具状态。' },
  { name: 'ping', description: 'Does it.' },
];

it.each([
  ['track', 'Looks up the delivery status for a paid order', ['get_order_status']],
  ['order_status', 'Look up the status of a paid order.', ['get_order_status']],
  ['invoice', '查询发票的开具状态', ['query_invoice']],
  ['get_order_status', 'Look up the delivery status of one paid order.', []],
  ['cancel_order', 'Cancel one paid order before its delivery.', []],
  ['get_parcel_status', 'Look up the delivery status of one lost parcel.', []],
  ['pong', 'Does it.', []],
])('%s, "%s", nearly duplicates %j', (name, description, expected) => {
  const found = nearDuplicatesOf({ name, description }, others);
  expect(found.map((skill) => skill.name)).toEqual(expected);
});
