// Loads our hook past the project's loaders. Old ones, such as `esm`, cannot parse it.
'use strict';

const { readFileSync } = require('fs');
const { join } = require('path');
const { compileFunction } = require('vm');

const modules = {};

function load(name) {
  if (!name.startsWith('./')) return require(name);
  if (!modules[name]) {
    const filename = join(__dirname, name);
    const body = compileFunction(readFileSync(filename, 'utf8'), ['module', 'require', '__dirname'], { filename });
    body((modules[name] = {}), load, __dirname);
  }
  return modules[name].exports;
}

load.cache = require.cache;
load('./hook.cjs');
