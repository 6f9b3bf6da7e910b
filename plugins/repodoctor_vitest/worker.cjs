// Runs in Vitest's worker, before each file of tests.
'use strict';

const events = require('./events.cjs');
const { report, statusOf } = require('./tasks.cjs');

/** Vitest sends its events in batches, which a busy loop or a killed worker would hide. */
function reportAtOnce({ beforeEach }) {
  let running = [];
  beforeEach(({ task }) => {
    for (const test of running.filter(statusOf)) report(test, statusOf(test));
    running = [...running.filter((test) => !statusOf(test)), task];
    report(task, 'unfinished');
  });
}

/** Vitest calls `name.match(pattern)` for each test in turn, so namesakes can be told apart. */
function skipUnselected({ config, filepath }) {
  const identify = events.identifier(config.name);
  config.testNamePattern = { [Symbol.match]: (name) => events.wantsTest(identify(filepath, [name])) };
}

module.exports = (vitest, worker) => {
  reportAtOnce(vitest);
  events.traceFetch();
  if (events.isRerun) skipUnselected(worker);
};
