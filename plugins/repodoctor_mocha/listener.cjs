// Turns the events of a Mocha runner into ours.
'use strict';

const { describe, emit, identifier, wantsTest } = require('./events.cjs');

function titlesOf(runnable) {
  if (runnable.titlePath) return runnable.titlePath();
  return runnable.root ? [] : [...titlesOf(runnable.parent), runnable.title];
}

function isInside(test, suite) {
  return Boolean(test) && (test === suite || isInside(test.parent, suite));
}

function listen(runner) {
  const identify = identifier();
  const identities = new Map();
  const waiting = new Map();
  const failed = new Set();
  let current;

  function identityOf(test) {
    // A parallel run sends a new copy of the test with each event.
    const key = test.__mocha_id__ ?? test;
    if (!identities.has(key)) {
      // Each retry is a clone of the test that ran last.
      const isRetry = current && test.currentRetry?.() > 0 && test.title === current.title;
      identities.set(key, isRetry ? identityOf(current) : identify(test.file, titlesOf(test)));
    }
    return identities.get(key);
  }

  function report(test, status, error) {
    const identity = identityOf(test);
    waiting.delete(identity);
    if (failed.has(identity)) return;
    if (status === 'failed') failed.add(identity);
    const failure = status === 'failed' ? describe(error) : undefined;
    emit('test', { ...identity, status, milliseconds: test.duration, failure });
  }

  function isSelected(test) {
    const matchesGrep = test.fullTitle().search(runner._grep) >= 0;
    return wantsTest(identityOf(test)) && matchesGrep !== Boolean(runner._invert);
  }

  function prepare(suite) {
    suite.bail(false);
    suite.tests = suite.tests.filter(isSelected);
    for (const test of suite.tests) waiting.set(identityOf(test), test);
    suite.suites.forEach(prepare);
  }

  /** Mocha says nothing of the tests that a failed hook keeps from running. */
  function reportHook(hook, error) {
    const isAfterAll = hook.title.startsWith('"after all"');
    const blocked = isAfterAll ? [] : [...waiting.values()].filter((test) => isInside(test, hook.parent));
    const culprit = hook.title.startsWith('"after each"') && hook.ctx?.currentTest;
    for (const test of blocked) report(test, test.isPending?.() ? 'skipped' : 'failed', error);
    if (culprit?.parent) report(culprit, 'failed', error);
    else if (!blocked.length) reportOutside(hook, error);
  }

  function reportOutside(runnable, error) {
    emit('error', { file: runnable.file, name: titlesOf(runnable).join(' > '), failure: describe(error) });
  }

  // Mocha swallows these, and stays green.
  const { unhandled } = runner;
  runner.unhandled = (reason, promise) => {
    const [summary] = describe(reason).message.split('\n');
    emit('warning', { text: `A promise was rejected, and nothing handled it: ${summary}` });
    unhandled(reason, promise);
  };

  runner.on('start', () => {
    if (runner.suite.hasOnly?.()) {
      emit('warning', { text: 'A test is marked `.only`, so Mocha left all others out.' });
    }
    prepare(runner.suite);
    emit('begin');
  });
  runner.on('test', (test) => {
    emit('test', { ...identityOf(test), status: 'unfinished' });
    current = test;
  });
  runner.on('pass', (test) => report(test, 'passed'));
  runner.on('pending', (test) => report(test, 'skipped'));
  runner.on('fail', (runnable, error) => {
    if (runnable.type === 'test') report(runnable, 'failed', error);
    else if (runnable.type === 'hook') reportHook(runnable, error);
    else reportOutside(runnable, error);
  });
  runner.on('end', () => emit('end', { unreached: waiting.size }));
}

module.exports = { listen };
