- name: books everything
  user: customer-1
  input: &couple { city: Kyoto, travellers: [Ada, Lin] }
  upstream: &api
    - { request: POST /customers/customer-1/bookings/flight, body: { id: flight-1 } }
    - { request: POST /customers/customer-1/bookings/hotel, body: { id: hotel-1 } }
    - { request: POST /customers/customer-1/bookings/car, body: { id: car-1 } }
    - { request: POST /customers/customer-1/cancellations, body: { booking_id: any } }
  expect: { output: { flights: [flight-1, flight-1], hotel: hotel-1, car: car-1 } }

- name: cancels the flight and the hotel when there is no car
  user: customer-1
  input: { city: Darjeeling, travellers: [Ada] }
  upstream:
    - { request: POST /customers/customer-1/bookings/flight, body: { id: flight-1 } }
    - { request: POST /customers/customer-1/bookings/hotel, body: { id: hotel-1 } }
    - { request: POST /customers/customer-1/bookings/car, status: 409 }
    - { sent: { booking_id: hotel-1 }, times: 1, body: { booking_id: hotel-1 } }
    - { sent: { booking_id: flight-1 }, times: 1, body: { booking_id: flight-1 } }
  expect: { error: NO_CAR, undone: [hotel, 'seats[0]'] }

- name: cancels the first seat when the second fails
  user: customer-1
  input: *couple
  upstream: *api
  fail: seats[1]
  expect: { undone: ['seats[0]'] }

- name: books a group once the manager has approved
  user: customer-1
  input: &group { city: Kyoto, travellers: [Ada, Lin, Sam] }
  upstream: *api

- name: books nothing when the manager says no
  user: customer-1
  input: *group
  upstream: []
  fail: manager
  expect: { undone: [] }
