- name: writes a row for each product and week
  input: { weeks: 2 }
  upstream:
    - request: GET /sales/archive
      body: [{ sku: MUG-01, sold: 7 }, { sku: TEA-01, sold: 3 }]
  expect: { output: { rows: 4, file: { name: sales.csv, media_type: text/csv } } }

- name: returns no file when a week is missing
  input: { weeks: 2 }
  upstream:
    - { request: GET /sales/archive?weeks_ago=1, body: [] }
    - { status: 500 }
  expect: { error: SKILL_FAILED }
