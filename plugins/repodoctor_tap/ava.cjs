// Preloaded into AVA's main process, where every event of a run passes through one method.
'use strict';

const { realpathSync } = require('fs');
const { pathToFileURL } = require('url');
const events = require('./events.cjs');

const THROWN = /^(?:Error thrown|Rejected promise returned) (?:in|by) test/;
const COLOUR = /\x1b\[[0-9;]*m/g;
const OUTSIDE_TESTS = ['uncaught-exception', 'unhandled-rejection', 'internal-error'];

const identify = events.identifier();
const running = new Map();
const failedHooks = new Map();

function comparisonOf(text) {
  const sides = /^Difference.*:\s+- (.*)\n\+ (.*)$/.exec(text);
  return sides ? { actual: sides[1], expected: sides[2] } : {};
}

function describe(error) {
  const parts = error.formattedDetails ?? error.values ?? [];
  const shown = parts.map(({ label, formatted }) => `${label}\n${formatted}`).join('\n');
  const text = shown.replace(COLOUR, '').trim();
  const stack = error.stack ?? '';
  const isAssertion = error.type === 'ava' || error.avaAssertionError;
  if (!isAssertion) return events.describe(error.originalError ?? error.formattedError ?? error.formatted ?? error);
  if (THROWN.test(error.message)) {
    return { message: stack.split(/\n +at /, 1)[0] || text, details: `${stack}\n${text}` };
  }
  const message = `AssertionError: ${[error.message, text].filter(Boolean).join('\n')}`;
  return { message, details: `${message}\n${stack}`, ...comparisonOf(text) };
}

function report(test, status, fields) {
  if (events.wantsTest(test) || status === 'failed') events.emit('test', { ...test, status, ...fields });
}

function select({ testFile, title, skip, todo }) {
  const test = identify(testFile, [title]);
  if (!skip && !todo) running.set(`${testFile}\0${title}`, test);
  report(test, skip || todo ? 'skipped' : 'unfinished');
}

function end({ testFile, title, err, knownFailing, duration }) {
  const key = `${testFile}\0${title}`;
  const status = err ? 'failed' : (knownFailing && 'skipped') || 'passed';
  report(running.get(key), status, { milliseconds: duration, failure: err && describe(err) });
  running.delete(key);
}

/** AVA says nothing of the tests that it gives up on. Returns whether there were any. */
function failRunning(failure, file) {
  const lost = [...running].filter(([, test]) => !file || test.file === file);
  for (const [key, test] of lost) {
    running.delete(key);
    report(test, 'failed', { failure });
  }
  return lost.length > 0;
}

function endFile({ type, testFile: file }) {
  const hook = failedHooks.get(file);
  if (hook && !failRunning(hook.failure, file)) events.emit('error', { file, ...hook });
  if (type === 'worker-failed' && !hook) {
    events.emit('error', { file, isVague: true, failure: { message: "The file's worker failed" } });
  }
}

function record(event) {
  const { type, testFile: file, err } = event;
  if (type === 'selected-test') select(event);
  else if (type === 'test-passed' || type === 'test-failed') end(event);
  else if (type === 'hook-failed') failedHooks.set(file, { name: event.title, failure: describe(err) });
  else if (type === 'worker-finished' || type === 'worker-failed') endFile(event);
  else if (OUTSIDE_TESTS.includes(type)) events.emit('error', { file, failure: describe(err) });
  else if (type === 'missing-ava-import') events.emit('error', { file, failure: { message: 'The file does not import AVA' } });
  else if (type === 'timeout') failRunning({ message: `AVA timed out: no test ended for ${event.period} ms` });
}

function watch({ default: { prototype } }) {
  const { emitStateChange } = prototype;
  prototype.emitStateChange = function (event) {
    record(event);
    return emitStateChange.call(this, event);
  };
  events.emit('begin');
  process.on('exit', () => events.emit('end'));
}

const [, program = ''] = process.argv;
const folder = /\bava\b/.test(program) && /^.*\/ava(?=\/(?:entrypoints\/)?cli\.m?js$)/.exec(realpathSync(program));
if (folder) {
  events.stopPreloading();
  import(pathToFileURL(`${folder[0]}/lib/run-status.js`)).then(watch);
}
