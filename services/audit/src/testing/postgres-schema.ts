import { randomBytes } from 'node:crypto';

/** With this URL set, the audit tests run on that PostgreSQL server in place of SQLite. */
export const TEST_POSTGRES = process.env.SKILLBUS_TEST_POSTGRES;

/** The URL of a new, empty schema. */
export async function newSchema(server: string): Promise<string> {
  const schema = `test_${randomBytes(8).toString('hex')}`;
  await runSql(server, `create schema ${schema}`);
  const url = new URL(server);
  url.searchParams.set('options', `-csearch_path=${schema}`);
  return url.href;
}

export async function runSql(url: string, statement: string): Promise<unknown[]> {
  const { default: pg } = await import('pg');
  const client = new pg.Client(url);
  await client.connect();
  const result = await client.query(statement).finally(() => client.end());
  return result.rows as unknown[];
}

/** The variables that put an audit service on the database under test. */
export async function databaseVariables(): Promise<Record<string, string>> {
  return TEST_POSTGRES ? { SKILLBUS_AUDIT_DATABASE: await newSchema(TEST_POSTGRES) } : {};
}
