// Preloaded into each process that may run tape's tests.
'use strict';

const { dirname, join } = require('path');
const { fileURLToPath } = require('url');
const events = require('./events.cjs');

const FRAME = /(?:\(|at )((?:file:\/\/)?\/.+?):\d+:\d+\)?$/;
const MAKES_SUBTESTS = /\.test\s*\(/;
const EQUALITY = /^(?:deep)?(?:loose)?equal$/i;

const identify = events.identifier();
const unended = new Set();

/** The project's file that is calling tape. */
function caller() {
  const paths = new Error().stack.split('\n').flatMap((line) => FRAME.exec(line)?.[1] ?? []);
  const path = paths.find((each) => each !== __filename && !each.includes('/node_modules/'));
  return path?.startsWith('file:') ? fileURLToPath(path) : (path ?? process.argv[1]);
}

function describe({ name, operator, expected, actual, error }) {
  if (operator === 'error' || (operator === 'fail' && actual instanceof Error)) return events.describe(actual);
  const message = `AssertionError: ${name}`;
  const compared = EQUALITY.test(operator) && events.comparisonOf({ expected, actual });
  return { message, details: error?.stack ?? message, ...compared };
}

function watch(test, file, titles) {
  const identity = identify(file, titles);
  // The wanted name may be that of a subtest or an assertion.
  const source = String(test._cb);
  const mayHold = MAKES_SUBTESTS.test(source) || source.includes(events.name ?? '');
  if (!events.wantsTest(identity) && !events.mayHoldWanted(identity, mayHold)) {
    test._skip = true;
    return;
  }
  unended.add(test);
  test.on('prerun', () => events.emit('test', { ...identity, status: test._skip ? 'skipped' : 'unfinished' }));
  test.on('test', (subtest) => watch(subtest, file, [...titles, subtest.name]));
  test.on('result', (result) => {
    if (typeof result === 'string') return;
    const assertion = identify(file, [...titles, String(result.name)]);
    const status = result.skip || result.todo ? 'skipped' : (result.ok && 'passed') || 'failed';
    if (status === 'failed') events.emit('test', { ...assertion, status, failure: describe(result) });
    else if (events.wantsTest(assertion)) events.emit('test', { ...assertion, status });
  });
  test.on('end', () => {
    unended.delete(test);
    // tape 4 announces a skipped test by its end alone.
    events.emit('test', { ...identity, status: test._skip ? 'skipped' : null });
  });
}

function begin(results) {
  events.stopPreloading();
  events.emit('begin');
  process.on('uncaughtExceptionMonitor', (error) => {
    if (!process.listenerCount('uncaughtException')) events.emit('error', { failure: events.describe(error) });
  });
  // tape's own listener ends the process.
  process.prependListener('exit', () => {
    if (results._only) events.emit('warning', { text: 'A test is marked `.only`, so tape left all others out.' });
    events.emit('end', { unreached: results._only ? 0 : unended.size });
  });
}

function findTape() {
  try {
    return dirname(require.resolve('tape', { paths: [process.cwd()] }));
  } catch {
    return null; // The runner will say that it is missing.
  }
}

const folder = findTape();
if (folder) {
  const { prototype } = require(join(folder, 'lib/results.js'));
  const { push } = prototype;
  let harness;
  prototype.push = function (test) {
    // Only the first harness is the command line's. Tests may make others.
    if (!harness) begin((harness = this));
    if (this === harness) watch(test, caller(), [test.name]);
    return push.call(this, test);
  };
}
