#!/usr/bin/env node
// The program that kubectl and oc run to complete the arguments of their plugin.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { COMPLETE } from './scripts.ts';

process.argv.splice(2, 0, COMPLETE);
const commands = join(import.meta.dirname, 'commands.cjs');
createRequire(commands)(commands);
