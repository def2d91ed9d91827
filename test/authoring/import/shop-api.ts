const TEXT = { type: 'string' };
const TEXTS = { type: 'array', items: TEXT };
const PART = { $ref: '#/components/schemas/Part' };

export const AWKWARD_IDS = [
  'crm.find-user',
  'crm_find-user',
  '3d.render',
  `${'x'.repeat(79)}a`,
  `${'x'.repeat(79)}b`,
];

const as = (type: string, schema: object, rest = {}) => ({
  content: { [type]: { schema, ...rest } },
});
const json = (schema: object) => as('application/json', schema);
const object = (properties: object) => ({ type: 'object', properties });

export const SHOP_API = {
  openapi: '3.0.3',
  info: { title: 'Shop' },
  security: [{ basic: [] }],
  paths: {
    ...Object.fromEntries(
      AWKWARD_IDS.map((operationId, index) => [`/named/${index}`, { get: { operationId } }]),
    ),
    '/orders/{id}': {
      parameters: [
        { $ref: '#/components/parameters/Id' },
        { $ref: '#/components/parameters/Tenant' },
      ],
      get: {
        operationId: 'getOrder',
        responses: {
          200: json(object({ id: TEXT, eta: { ...TEXT, nullable: true } })),
          404: { description: 'No such order.' },
          '4XX': {},
        },
      },
      patch: {
        operationId: 'moveOrder',
        requestBody: as('application/merge-patch+json', object({ id: TEXT })),
      },
      delete: { operationId: 'dropOrder', responses: { 204: {} } },
    },
    '/parts': {
      post: { operationId: 'addPart', requestBody: json(PART) },
      put: { operationId: 'setTags', requestBody: json(TEXTS) },
      patch: { operationId: 'addNote', requestBody: as('text/plain', TEXT) },
    },
    '/search/{ids}': {
      post: {
        operationId: 'search',
        parameters: [
          { name: 'ids', in: 'path', schema: TEXTS },
          { name: 'tag', in: 'query', schema: TEXTS },
          { name: 'fields', in: 'query', explode: false, schema: TEXTS },
          { name: 'filter', in: 'query', style: 'deepObject', schema: { type: 'object' } },
          { name: '$top', in: 'query', schema: { type: 'integer', default: 10 } },
        ],
      },
    },
    '/mail': {
      post: {
        operationId: 'mail',
        requestBody: as(
          'multipart/form-data',
          object({ to: TEXTS, file: { ...TEXT, format: 'binary' } }),
        ),
      },
    },
    '/charges': {
      post: {
        operationId: 'charge',
        requestBody: as(
          'application/x-www-form-urlencoded',
          object({ to: TEXTS, meta: { type: 'object' } }),
          {
            encoding: { meta: { style: 'deepObject' } },
          },
        ),
        responses: { 200: as('text/plain', TEXT) },
      },
    },
  },
  components: {
    securitySchemes: { basic: { type: 'http', scheme: 'basic' } },
    parameters: {
      Id: { name: 'id', in: 'path', required: true, schema: TEXT },
      Tenant: { name: 'X-Tenant', in: 'header', schema: TEXT },
    },
    schemas: { Part: object({ name: TEXT, children: { type: 'array', items: PART } }) },
  },
};
