const assert = require('node:assert');
const test = require('node:test');
const { total } = require('../basket');

test('an empty basket is free', () => assert.equal(total([]), 0));
test('adds up', () => assert.equal(total([2, 3]), 5));
