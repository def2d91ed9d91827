- name: holds the units
  input: { sku: MUG-01, quantity: 2 }
  upstream:
    - request: POST /stock/MUG-01/reservations
      sent: { quantity: 2 }
      status: 201
      body: { id: reservation-1, available: 8 }
  expect: { output: { reservation_id: reservation-1, remaining: 8 } }

- name: reports too little stock
  input: { sku: MUG-01, quantity: 20 }
  upstream: [{ status: 409, body: { available: 3 } }]
  expect: { error: OUT_OF_STOCK }
