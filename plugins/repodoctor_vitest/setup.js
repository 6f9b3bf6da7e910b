// Vitest evaluates a setup file for each file of tests, and resolves `vitest` to itself.
import { createRequire } from 'node:module';
import { beforeEach } from 'vitest';

createRequire(import.meta.url)('./worker.cjs')({ beforeEach }, globalThis.__vitest_worker__);
