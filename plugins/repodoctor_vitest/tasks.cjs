// Reads Vitest's tree of tasks, which has kept its shape while the reporter API changed.
'use strict';

const events = require('./events.cjs');

const STATUSES = { pass: 'passed', fail: 'failed', skip: 'skipped', todo: 'skipped' };
const identities = new WeakMap();

function* walk(suite, titles = []) {
  for (const task of suite.tasks) {
    const path = task.name ? [...titles, task.name] : titles;
    yield [task, path];
    if (task.tasks) yield* walk(task, path);
  }
}

function identityOf(test) {
  if (!identities.has(test)) {
    const { file } = test;
    const identify = events.identifier(`${file.projectName ?? ''}${file.meta?.typecheck ? '(types)' : ''}`);
    for (const [task, titles] of walk(file)) {
      if (!task.tasks) identities.set(task, identify(file.filepath, titles));
    }
  }
  return identities.get(test);
}

function describe(error) {
  const failure = events.describe(error);
  // Where Vitest has mapped the frames to the source, its list is the better one.
  const frames = (error?.stacks ?? []).map(
    ({ method, file, line, column }) => `\n    at ${method || '<anonymous>'} (${file}:${line}:${column})`,
  );
  if (frames.length) failure.details = failure.message + frames.join('') + events.causesOf(error);
  return failure;
}

function failureOf(task) {
  return events.combine((task.result?.errors ?? []).map(describe));
}

/** Undefined while the test has not ended. */
function statusOf(test) {
  const status = STATUSES[test.result?.state ?? test.mode];
  return status === 'passed' && test.fails ? 'skipped' : status;
}

function report(test, status, failure = failureOf(test)) {
  const output = test.logs?.map(({ content }) => content).join('');
  events.emit('test', {
    ...identityOf(test),
    status,
    milliseconds: test.result?.duration,
    failure: status === 'failed' ? { ...failure, output } : undefined,
  });
}

module.exports = { describe, failureOf, identityOf, report, statusOf, walk };
