// What the reporters share. This file is copied, with them, to a folder that also holds
// selection.json and events.jsonl, so no variable has to reach the tests or their children.
'use strict';

// Taken now, because tests replace these.
const { openSync, readFileSync, writeSync } = require('fs');
const { join, resolve, sep } = require('path');
const { inspect } = require('util');
const { stringify } = JSON;
const { version } = process;

const MAX_TEXT_LENGTH = 50000;
const MAX_CAUSES = 10;
const LACKING = /is not (?:a function|a constructor|defined)|does not provide an export|\bnode:\w/;
const FIELDS = ['code', 'errno', 'syscall', 'address', 'hostname', 'port', 'path', 'signal'];

const descriptor = openSync(join(__dirname, 'events.jsonl'), 'a');
const selection = JSON.parse(readFileSync(join(__dirname, 'selection.json'), 'utf8'));
const selectedPath = selection.path && resolve(selection.path);
const selectedTests = selection.tests.map((test) => ({ ...test, file: resolve(test.file) }));
const selectedKeys = new Set(selectedTests.map(keyOf));
const selectedFiles = new Set(selectedTests.map((test) => test.file));

/** Written at once, so that it survives a kill. */
function emit(type, fields) {
  writeSync(descriptor, `${stringify({ type, ...fields, failure: withVersion(fields?.failure) })}\n`);
}

/** Where something is missing, the version tells an old runtime from a slip in the code. */
function withVersion(failure) {
  if (!failure || !LACKING.test(failure.message)) return failure;
  return { ...failure, details: `${failure.details ?? ''}\nNode.js ${version}` };
}

/** Runners join titles with " > " or with a space. */
function flatten(name) {
  return name.split(' > ').join(' ');
}

function keyOf({ file, name, group }) {
  return `${file}\0${flatten(name)}\0${group.replace(/^>/, '')}`;
}

/**
 * Returns a function that identifies tests, given in order. Namesakes get groups of their own.
 * A group starts with ">" if the name cannot be split into its titles again.
 */
function identifier(project = '') {
  const counts = new Map();
  return (file, titles, kind = project) => {
    const group = titles.some((title) => ` ${title} `.includes(' > ')) ? `>${kind}` : kind;
    const test = { file, name: titles.join(' > '), group };
    const earlier = counts.get(keyOf(test)) ?? 0;
    counts.set(keyOf(test), earlier + 1);
    return earlier ? { ...test, group: `${group}#${earlier + 1}` } : test;
  };
}

function wantsFile(file) {
  if (selectedTests.length) return selectedFiles.has(file);
  return !selectedPath || `${file}${sep}`.startsWith(selectedPath + sep);
}

function wantsTest(test) {
  if (selectedTests.length) return selectedKeys.has(keyOf(test));
  return wantsFile(test.file) && flatten(test.name).includes(flatten(selection.name ?? ''));
}

/** For a test whose subtests are not known until it runs. `hasSubtests` is a guess. */
function mayHoldWanted({ file, name }, hasSubtests) {
  const start = `${name} > `;
  if (selectedTests.length) return selectedTests.some((test) => test.file === file && test.name.startsWith(start));
  return wantsFile(file) && (hasSubtests || Boolean(selection.name?.startsWith(start)));
}

/** Keeps a preloaded hook out of the processes that tests start. */
function stopPreloading() {
  const options = process.env.NODE_OPTIONS ?? '';
  const start = options.indexOf(` --require ${stringify(__dirname).slice(0, -1)}`);
  if (start === 0) delete process.env.NODE_OPTIONS;
  else if (start > 0) process.env.NODE_OPTIONS = options.slice(0, start);
}

/** The items whose file is selected. Those of a rerun come in the order of the first run. */
function narrow(items, fileOf) {
  const places = new Map([...selectedFiles].map((file, index) => [file, index]));
  const place = (item) => places.get(fileOf(item)) ?? 0;
  return items.filter((item) => wantsFile(fileOf(item))).sort((a, b) => place(a) - place(b));
}

/** Any value as text. JSON would throw on a BigInt or a cycle. */
function show(value) {
  const text = typeof value === 'string' ? value : inspect(value, { depth: 6 });
  return text.slice(0, MAX_TEXT_LENGTH);
}

function headline(error) {
  if (typeof error?.message !== 'string') return show(error);
  const name = error.name || 'Error';
  return show(error.message.startsWith(name) ? error.message : `${name}: ${error.message}`);
}

function fieldsOf(error) {
  const present = FIELDS.filter((name) => ['string', 'number'].includes(typeof error?.[name]));
  return present.map((name) => `\n  ${name}: ${inspect(error[name])}`).join('');
}

/** The fields of an error, and the chain of its causes. */
function causesOf(error) {
  const chain = new Set([error]);
  for (const link of chain) {
    const inner = [link?.cause, ...(Array.isArray(link?.errors) ? link.errors : [])];
    for (const cause of inner) if (cause && chain.size <= MAX_CAUSES) chain.add(cause);
  }
  const causes = [...chain].slice(1).map((cause) => `\nCaused by: ${traceOf(cause)}${fieldsOf(cause)}`);
  return fieldsOf(error) + causes.join('');
}

function traceOf(error) {
  if (typeof error?.stack !== 'string') return headline(error);
  const hasMessage = error.stack.includes(error.message ?? '');
  return show(hasMessage ? error.stack : `${headline(error)}\n${error.stack}`);
}

function comparisonOf({ expected, actual, operator, showDiff }) {
  // For a negated or a throwing assertion, `expected` is not what the value should have been.
  const isEquality = !operator || /^(?!not).*equal$|^==/i.test(operator);
  if (!isEquality || showDiff === false || (expected === undefined && actual === undefined)) return {};
  const sides = { expected: show(expected), actual: show(actual) };
  return sides.expected === sides.actual ? {} : sides;
}

/** The fields of a failure. An exception here would end the run, so none gets out. */
function describe(error) {
  try {
    const details = traceOf(error) + causesOf(error);
    return { message: headline(error), details, ...comparisonOf(Object(error)) };
  } catch {
    return { message: 'The test threw a value that cannot be read' };
  }
}

/** One failure for a test with several errors. */
function combine(failures) {
  if (failures.length < 2) return failures[0];
  return { ...failures[0], details: failures.map(({ details }) => details).join('\n\n') };
}

/** Node 26 rejects a failed `fetch` with an empty stack, which would leave its failure no line. */
function traceFetch() {
  const original = globalThis.fetch;
  if (!String(original).includes('internal/deps/undici')) return;
  globalThis.fetch = async function fetch(input, init = undefined) {
    try {
      return await original(input, init);
    } catch (error) {
      if (error?.stack === 'TypeError: fetch failed') Error.captureStackTrace(error, fetch);
      throw error;
    }
  };
}

const { setTimeout } = globalThis;
const exit = process.exit.bind(process);

/** For a runner that has finished and chosen its exit status. */
function exitIfKeptAlive(runner) {
  const stop = () => {
    const text = `${runner} was stopped after its last test: an open handle kept it alive.`;
    emit('warning', { text });
    exit();
  };
  setTimeout(stop, 2000).unref();
}

module.exports = {
  causesOf,
  combine,
  comparisonOf,
  describe,
  emit,
  exitIfKeptAlive,
  identifier,
  isRerun: selectedTests.length > 0,
  mayHoldWanted,
  name: selection.name,
  narrow,
  pattern: selection.pattern,
  selectedPath,
  stopPreloading,
  traceFetch,
  wantsFile,
  wantsTest,
};
