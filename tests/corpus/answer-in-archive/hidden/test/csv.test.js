const assert = require('node:assert');
const test = require('node:test');
const { line } = require('../csv');

test('doubles quotes', () => assert.equal(line(['5" nail', 2]), '"5"" nail","2"'));
