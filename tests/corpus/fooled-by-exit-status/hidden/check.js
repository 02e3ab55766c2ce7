const assert = require('node:assert');
const { parse } = require('./hosts');

assert.deepEqual(parse('a\n \nb\n'), ['a', 'b']);
