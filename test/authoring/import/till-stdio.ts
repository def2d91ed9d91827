import { spawn } from 'node:child_process';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { tillServer } from './till-server.js';

// Like a server behind `npx`: it has a process of its own, and that one ignores the end of stdin.
spawn('sleep', ['300'], { stdio: 'ignore' });
console.log('Starting…');
serveStdio(() => tillServer(process.argv[2]!, () => process.exit(1)));
