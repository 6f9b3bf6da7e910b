// Keeps the selected files among those that the project's own arguments choose.
'use strict';

const { narrow } = require('./events.cjs');

module.exports = class Sequencer {
  sort(tests) {
    return narrow(tests, (test) => test.path);
  }

  cacheResults() {}
};
