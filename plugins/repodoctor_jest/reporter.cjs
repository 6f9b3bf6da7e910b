// A Jest reporter that writes our events.
'use strict';

const { join } = require('path');
const events = require('./events.cjs');

const STATUSES = { passed: 'passed', failed: 'failed' };
const COLOUR = /\x1b\[[0-9;]*m/g;
const CODE_FRAME = /^ *>? *\d* \|.*\n/gm;
// Jest turns a failure of node:assert into text.
const NODE_ASSERTION =
  /^Expected value to (?!not)[a-z ]*equal(?: to)?:\n +(?<a>"?)(?<expected>.*)\k<a>\nReceived:\n +(?<b>"?)(?<actual>.*)\k<b>$/m;

function identifierFor({ context }) {
  const { displayName } = context.config;
  return events.identifier(displayName?.name ?? displayName);
}

function titlesOf({ ancestorTitles, title }) {
  return [...ancestorTitles, title];
}

function describe(text, error) {
  const trace = text.replace(COLOUR, '');
  const [message] = trace.split(/\n +at /, 1);
  const { expected, actual } = NODE_ASSERTION.exec(message)?.groups ?? {};
  // `pass` is true for a negated matcher.
  const compared = error?.matcherResult ?? error ?? {};
  const isEquality = !compared.pass && /^(?:to(?:Be|Equal|StrictEqual|MatchObject)|AssertionError|)$/.test(compared.name ?? '');
  return {
    message: message.trim(),
    details: trace + events.causesOf(error),
    expected,
    actual,
    ...(isEquality && events.comparisonOf(compared)),
  };
}

/** From a worker of Jest 29, a cause survives only in the text about the whole file. */
function causesByName(failureMessage) {
  const causes = new Map();
  for (const section of (failureMessage ?? '').replace(COLOUR, '').split(/^ {2}● /m)) {
    const start = section.search(/^ +Cause:$/m);
    const name = section.slice(0, section.indexOf('\n'));
    if (start > 0) causes.set(name, `\n${section.slice(start).replace(CODE_FRAME, '')}`);
  }
  return causes;
}

function outcomeOf(result, causes) {
  const status = (!(result.failing && result.status === 'passed') && STATUSES[result.status]) || 'skipped';
  const failures = result.failureMessages.map((text, index) => describe(text, result.failureDetails?.[index]));
  const failure = events.combine(failures);
  if (failure && !/Caused by:|\[cause\]/.test(failure.details)) {
    failure.details += causes?.get(titlesOf(result).join(' › ')) ?? '';
  }
  return { status, milliseconds: result.duration, failure };
}

function describeFileError({ testExecError: error, failureMessage }) {
  // Jest gives some of these errors no message but the one that it prints.
  const printed = (failureMessage ?? '').replace(COLOUR, '').replace(CODE_FRAME, '');
  const text = printed.split('● Test suite failed to run').pop().trim();
  const failure = events.describe(error);
  return error.message ? { ...failure, details: failure.details + (error.stack ? '' : text) } : describe(text);
}

/** Hears the events of the file that is about to run, if it runs in this process. */
function listen(test, listener) {
  const { testRunner } = test.context.config;
  const runner = require(testRunner);
  const run = runner.default ?? runner;
  const cached = require.cache[require.resolve(testRunner)];
  cached.exports = (globalConfig, config, environment, ...rest) => {
    cached.exports = runner;
    const { handleTestEvent } = environment;
    environment.handleTestEvent = (event, state) => {
      listener(event, state);
      return handleTestEvent?.call(environment, event, state);
    };
    return run(globalConfig, config, environment, ...rest);
  };
}

/** A pattern cannot tell namesakes apart, so skip tests one by one. This needs `--runInBand`. */
function skipUnselected(test) {
  const identify = identifierFor(test);
  const visit = (block, titles) => {
    for (const child of block.children) {
      if (child.children) visit(child, [...titles, child.name]);
      else if (!events.wantsTest(identify(test.path, [...titles, child.name]))) child.mode = 'skip';
    }
  };
  return (event, state) => event.name === 'run_start' && visit(state.rootDescribeBlock, []);
}

/** Before 29.6, Jest tells no reporter that a test has started. */
function isSilentOnStart({ context }) {
  try {
    const { version } = require(join(context.config.testRunner, '../package.json'));
    return /^(?:2[0-8]|29\.[0-5])\./.test(version);
  } catch {
    return false;
  }
}

function titlesAbove({ parent }) {
  return parent.parent ? [...titlesAbove(parent), parent.name] : [];
}

module.exports = class Reporter {
  constructor() {
    this.ended = new Set();
  }

  onRunStart() {
    events.emit('begin');
    // A promise that a file's last test leaves to be rejected ends Jest itself.
    process.on('uncaughtExceptionMonitor', (error) => {
      if (process.listenerCount('uncaughtException')) return;
      events.emit('error', { name: 'unhandled error', failure: events.describe(error) });
    });
  }

  onTestStart(test) {
    if (!test.context.config.testRunner.includes('jest-circus')) return;
    const listeners = events.isRerun ? [skipUnselected(test)] : [];
    if (isSilentOnStart(test)) {
      listeners.push(({ name, test: started }) => {
        if (name !== 'test_fn_start') return;
        this.onTestCaseStart(test, { ancestorTitles: titlesAbove(started), title: started.name });
      });
    }
    if (listeners.length) listen(test, (...heard) => listeners.forEach((each) => each(...heard)));
  }

  // These two stand only until the file's result replaces them, and may come in either order.
  onTestCaseStart(test, started) {
    const identity = identifierFor(test)(test.path, titlesOf(started));
    if (!this.ended.has(JSON.stringify(identity))) {
      events.emit('test', { ...identity, status: 'unfinished' });
    }
  }

  onTestCaseResult(test, result) {
    const identity = identifierFor(test)(test.path, titlesOf(result));
    this.ended.add(JSON.stringify(identity));
    events.emit('test', { ...identity, ...outcomeOf(result) });
  }

  onTestResult(test, result) {
    const identify = identifierFor(test);
    const causes = causesByName(result.failureMessage);
    for (const each of result.testResults) {
      events.emit('test', { ...identify(test.path, titlesOf(each)), ...outcomeOf(each, causes) });
    }
    if (result.testExecError) {
      events.emit('error', { file: test.path, failure: describeFileError(result) });
    }
  }

  onRunComplete() {
    events.emit('end');
    // Coverage and global teardown are still to come. Jest's last act is to add this listener.
    process.on('newListener', (name, listener) => {
      if (name === 'exit' && /exit(?:Code = |\()code/.test(listener)) events.exitIfKeptAlive('Jest');
    });
  }
};
