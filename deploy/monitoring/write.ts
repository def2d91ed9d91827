import { writeFile } from 'node:fs/promises';
import { generatedFiles } from './files.js';

for (const [path, content] of Object.entries(generatedFiles())) await writeFile(path, content);
