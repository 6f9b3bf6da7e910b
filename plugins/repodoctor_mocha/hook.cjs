// Mocha takes one reporter only, so this listens beside it.
'use strict';

const { readFileSync, statSync } = require('fs');
const { resolve } = require('path');
const events = require('./events.cjs');
const { listen } = require('./listener.cjs');

const DEFINES_TESTS = /\b(?:describe|context|it|specify|suite|test)\s*[.(]/;

/** A rerun loads every file, as the first run did. A path leaves out other files of tests. */
function filesToLoad(all) {
  const { selectedPath } = events;
  const files = all.map((file) => resolve(file));
  if (!selectedPath) return files;
  if (!files.includes(selectedPath) && statSync(selectedPath).isFile()) files.push(selectedPath);
  return files.filter(
    (file) => events.wantsFile(file) || !DEFINES_TESTS.test(readFileSync(file, 'utf8')),
  );
}

/** Points Mocha at one file, and returns what to call if that does not load. */
function attempt(mocha, file) {
  const lists = Object.values(mocha.suite).filter(Array.isArray);
  const lengths = lists.map((list) => list.length);
  mocha.files = [file];
  return (error) => {
    if (events.wantsFile(file) || !events.isRerun) {
      events.emit('error', { file, failure: events.describe(error) });
    }
    lists.forEach((list, index) => list.splice(lengths[index]));
    // A `describe` that threw is still open, and would swallow the next file. Start afresh.
    mocha.suite.setMaxListeners(0);
    mocha.ui(mocha.options.ui ?? mocha._ui);
  };
}

function takeOver(mocha, original) {
  mocha.loadFiles = (done) => {
    const files = filesToLoad(mocha.files);
    for (const file of files) {
      const recover = attempt(mocha, file);
      try {
        original.loadFiles.call(mocha);
      } catch (error) {
        recover(error);
      }
    }
    mocha.files = files;
    done?.();
  };

  mocha.loadFilesAsync = async (options) => {
    const files = filesToLoad(mocha.files);
    for (const file of files) {
      const recover = attempt(mocha, file);
      await original.loadFilesAsync.call(mocha, options).catch(recover);
    }
    mocha.files = files;
  };

  mocha.run = (done) => {
    const Reporter = mocha._reporter;
    mocha._reporter = function (runner, options) {
      listen(runner);
      return new Reporter(runner, options);
    };
    return original.run.call(mocha, (failures) => {
      events.exitIfKeptAlive('Mocha');
      done?.(failures);
    });
  };
}

/** Only the first instance is the command line's. Tests may make others. */
function awaitFirstInstance({ prototype }) {
  const { loadFiles, loadFilesAsync, run } = prototype;
  const original = { loadFiles, run, ...(loadFilesAsync && { loadFilesAsync }) };
  for (const method of Object.keys(original)) {
    prototype[method] = function (...args) {
      Object.assign(prototype, original);
      takeOver(this, original);
      return this[method](...args);
    };
  }
}

events.traceFetch();
const loaded = Object.keys(require.cache);
if (!loaded.some((file) => /mocha\/lib\/nodejs\/worker\.c?js$/.test(file))) {
  awaitFirstInstance(require(loaded.find((file) => /\/lib\/mocha\.c?js$/.test(file))));
}
