- name: pays the amount back
  user: customer-1
  input: { order_id: '2024050977203941', amount_cents: 1200, reason: One mug arrived broken. }
  upstream:
    - request: POST /customers/customer-1/orders/2024050977203941/refunds
      sent: { amount_cents: 1200 }
      status: 201
      body: { id: refund-1, refundable_cents: 3600 }
  expect: { output: { refund_id: refund-1 } }

- name: never pays twice when the answer is lost
  input: { order_id: '2024050977203941', amount_cents: 1200, reason: One mug arrived broken. }
  upstream: [{ status: 504 }]
  expect: { error: OUTCOME_UNKNOWN, attempts: 1 }
