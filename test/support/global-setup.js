import process from 'node:process';
import { findNatsServer } from '../../dist/libs/launch/src/index.js';

/** Fetched here if need be, so that no test's time limit has to allow for a download. */
export default async function globalSetup() {
  process.env.SKILLBUS_NATS_SERVER = await findNatsServer({
    announce: (message) => process.stderr.write(`\n${message}\n`),
  });
}
