- name: reads the count from the stock service
  input: { sku: KETTLE-01 }
  upstream:
    - { request: GET /stock/KETTLE-01, body: { available: 7 } }
  expect: { output: { available: 7 } }

- name: tries again after a refused connection
  input: { sku: KETTLE-01 }
  upstream:
    - { fault: refused, times: 1 }
    - { body: { available: 7 } }
  expect: { output: { available: 7 }, attempts: 2 }

- name: falls back to the last stocktake
  input: { sku: KETTLE-01 }
  upstream:
    - { request: GET /stock/KETTLE-01, status: 503 }
    - { request: GET /stocktake/KETTLE-01, body: { available: 9 } }
  expect: { output: { available: 9 }, degraded: true }

- name: says that it does not know when the shop cannot be found
  input: { sku: KETTLE-01 }
  upstream: [{ fault: dns }]
  expect: { output: { available: null }, degraded: true }
