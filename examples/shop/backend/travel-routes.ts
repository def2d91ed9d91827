import type { Route } from './listener.js';

const CITY_WITHOUT_CARS = 'Darjeeling';

export function travelRoutes(): Route[] {
  /** The customer of each booking that stands, by its id. */
  const bookings = new Map<string, string | undefined>();
  let count = 0;
  return [
    {
      method: 'GET',
      path: /^\/customers\/([^/]+)\/bookings$/,
      answer: ({ params: [customer] }) => [
        200,
        [...bookings.keys()].filter((id) => bookings.get(id) === customer),
      ],
    },
    {
      method: 'POST',
      path: /^\/customers\/([^/]+)\/bookings\/(flight|hotel|car)$/,
      answer({ params: [customer, kind = ''], body }) {
        if (kind === 'car' && body.city === CITY_WITHOUT_CARS) return [409, { error: 'sold_out' }];
        const id = `${kind}-${++count}`;
        bookings.set(id, customer);
        return [201, { id }];
      },
    },
    {
      method: 'POST',
      path: /^\/customers\/([^/]+)\/cancellations$/,
      // Cancelling what is gone already succeeds, as is right for an undo.
      answer({ params: [customer], body }) {
        const booking_id = String(body.booking_id);
        if (bookings.get(booking_id) === customer) bookings.delete(booking_id);
        return [200, { booking_id }];
      },
    },
  ];
}
