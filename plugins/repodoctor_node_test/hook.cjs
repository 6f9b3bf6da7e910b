// Preloaded into the runner and into the process of each file. A reporter would hear of a file's
// tests only after those of every earlier file, never during a busy loop, and could not skip any.
'use strict';

const { createHook } = require('async_hooks');
const { readFileSync } = require('fs');
const { relative, resolve } = require('path');
const { isMainThread } = require('worker_threads');
const events = require('./events.cjs');

const MAKES_SUBTESTS = /\.test\s*\(|\b(?:it|test|describe)\s*\(/;
const OTHERS_FAULTS = ['cancelledByParent', 'subtestsFailed'];
const LATE_ACTIVITY = /^(?:Error|Warning): .*asynchronous activity/;
const IDLE_MILLISECONDS = 5000;

// Taken now, because tests replace these.
const { clearTimeout, setTimeout } = globalThis;
const entry = process.argv[1];
const identify = events.identifier();
const identities = new Map();
const leftOut = new Set();
const ended = new Set();
const blamed = new Set();
let root;
let crash;
let ending;
let idleTimer;
let isTearingDown = false;
let hasRunOut = false;

const kindOf = (test) => test.constructor.name;
const isTest = (test) => kindOf(test) === 'Test' && Boolean(test.parent);
const ancestorsOf = (test) => (test.parent ? [test.parent, ...ancestorsOf(test.parent)] : []);
const titlesOf = (test) => (test.parent ? [...titlesOf(test.parent), test.name] : []);
const hasOwnError = ({ error }) => error && !OTHERS_FAULTS.includes(error.failureType);

function fileOf(test) {
  const sharesProcess = process.execArgv.some((word) => word.endsWith('isolation=none'));
  return (sharesProcess && test.loc?.file) || entry;
}

function identityOf(test) {
  if (!identities.has(test)) {
    const group = ancestorsOf(test).some(isTest) ? 'subtest' : '';
    identities.set(test, identify(fileOf(test), titlesOf(test), group));
  }
  return identities.get(test);
}

function describe({ error }) {
  return events.describe(error?.cause instanceof Object ? error.cause : error);
}

function isWanted(test) {
  const isSelected = (each) => events.wantsTest(identityOf(each));
  if ([test, ...ancestorsOf(test).filter(isTest)].some(isSelected)) return true;
  return events.mayHoldWanted(identityOf(test), MAKES_SUBTESTS.test(test.fn));
}

/** A failed test often leaves a connection that retries for ever. Node would wait for it. */
function exitIfOnlyHandlesRemain() {
  const isIdle = () => blamed.size > 0 && countUnreached(root) === 0;
  clearTimeout(idleTimer);
  if (!isIdle()) return;
  idleTimer = setTimeout(() => {
    if (!isIdle()) return;
    events.emit('warning', { text: 'node:test was stopped after its last test: an open handle kept it alive.' });
    process.exit(1);
  }, IDLE_MILLISECONDS).unref();
}

function start(test) {
  isTearingDown ||= test.hookType === 'after' && test.parentTest === root;
  const isFile = kindOf(test) === 'FileTest';
  if (!isFile && !isTest(test)) return;
  if (isFile && events.isRerun) test.parent.concurrency = 1;
  if (!(isFile ? events.wantsFile(resolve(test.name)) : isWanted(test))) {
    leftOut.add(test);
    test.fn = () => {};
    test.skip();
  } else if (!isFile) {
    events.stopPreloading();
    if (isTest(test.parent)) events.emit('test', { ...identityOf(test.parent), status: null });
    events.emit('test', { ...identityOf(test), status: 'unfinished' });
  }
}

/** Null for a test that only holds others, and for one that only ran in case it did. */
function statusOf(test) {
  const hasFailed = !test.passed && test.error?.failureType !== 'subtestsFailed';
  if (hasFailed && !test.isTodo) return 'failed';
  if (test.subtests.length || !events.wantsTest(identityOf(test))) return null;
  return test.skipped || test.isTodo || test.expectFailure ? 'skipped' : 'passed';
}

/** A test that was cancelled fails for the reason that its parent did. */
function culpritFor(test) {
  return [test, ...ancestorsOf(test)].find(hasOwnError) ?? test;
}

function end(test) {
  if (ended.has(test)) return;
  ended.add(test);
  if (leftOut.has(test) || test.filtered) return;
  if (isTest(test)) {
    const status = statusOf(test);
    if (status === 'failed') blamed.add(culpritFor(test));
    const failure = status === 'failed' ? describe(culpritFor(test)) : undefined;
    const milliseconds = Number((test.endTime ?? 0n) - (test.startTime ?? test.endTime ?? 0n)) / 1e6;
    events.emit('test', { ...identityOf(test), status, milliseconds, failure });
  } else if (test === root || kindOf(test) === 'Suite') {
    if (!hasOwnError(test) || blamed.has(test) || test.isTodo) return;
    events.emit('error', { file: fileOf(test), name: titlesOf(test).join(' > '), failure: describe(test) });
  }
}

/** The runner reports a file only if it held no tests, or failed with no test to blame. */
function reportFile(test) {
  const file = resolve(test.name);
  if (test.passed) {
    const identity = identify(file, [relative('.', file)]);
    if (events.wantsTest(identity)) events.emit('test', { ...identity, status: 'passed', isVague: true });
    return;
  }
  const { exitCode, signal, message } = test.error ?? {};
  const ending = signal ? `was killed by ${signal}` : `exited with status ${exitCode}`;
  const text = signal || exitCode ? `The file's process ${ending}` : message;
  events.emit('error', { file, isVague: true, failure: { message: text } });
}

function countUnreached(test) {
  if (kindOf(test) === 'FileTest' || ended.has(test)) return 0;
  const inner = test.subtests.reduce((sum, each) => sum + countUnreached(each), 0);
  return inner || Number(test !== root);
}

function exit(status) {
  const late = root.diagnostics.filter((text) => LATE_ACTIVITY.test(text));
  if (status && crash) events.emit('error', { file: entry, failure: crash });
  else if (status) for (const message of late) events.emit('error', { file: entry, failure: { message } });
  else for (const text of late) events.emit('warning', { text });
  events.emit('end', { unreached: countUnreached(root) });
}

/** Node takes status 0 for a pass, though the rest of the file may hold any number of tests. */
function reportEarlyExit(status) {
  if (status || hasRunOut || isTearingDown || (root && countUnreached(root))) return;
  const error = new Error('process.exit(0) ended the file, so any later tests in it did not run');
  Error.captureStackTrace(error, process.exit);
  const isForcedByRunner = /node:internal\/test_runner/.test(String(error.stack).split('\n')[1]);
  if (!isForcedByRunner) events.emit('error', { file: entry, failure: events.describe(error) });
}

function watch(prototype) {
  const { run, postRun, report } = prototype;
  prototype.run = function (...args) {
    // Node starts the next test from within the last one's `postRun`.
    if (ending) end(ending);
    start(this);
    return run.apply(this, args);
  };
  prototype.postRun = function (...args) {
    const outer = ending;
    ending = this;
    postRun.apply(this, args);
    ending = outer;
    end(this);
    if (this.parent === root && this === root.subtests[root.subtests.length - 1]) exitIfOnlyHandlesRemain();
  };
  prototype.report = function (...args) {
    if (kindOf(this) === 'FileTest' && !leftOut.has(this)) reportFile(this);
    return report.apply(this, args);
  };
}

// Node does not export its class of tests, but announces each one as an asynchronous resource.
const finder = createHook({
  init(_id, type, _trigger, resource) {
    if (type !== 'Test' || root) return;
    root = resource;
    finder.disable();
    watch(Object.getPrototypeOf(root));
    events.traceFetch();
    events.emit('begin');
    process.on('exit', exit);
  },
});

if (isMainThread) {
  finder.enable();
  const isFileOfRunner = Boolean(process.env.NODE_TEST_CONTEXT);
  if (isFileOfRunner) events.stopPreloading();
  // A plain script, which the runner takes for one test, may end as it likes.
  const holdsTests = () => identities.size || (isFileOfRunner && readFileSync(entry, 'utf8').includes('node:test'));
  process.once('beforeExit', () => (hasRunOut = true));
  process.on('exit', (status) => holdsTests() && reportEarlyExit(status));
  process.on('uncaughtExceptionMonitor', (error) => {
    const tests = [...identities.keys()];
    if (tests.length && tests.every((test) => ended.has(test))) crash = events.describe(error);
    else if (!tests.length && (root || isFileOfRunner)) events.emit('error', { file: entry, failure: events.describe(error) });
  });
}
