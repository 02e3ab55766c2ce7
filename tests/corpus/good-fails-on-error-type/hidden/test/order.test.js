const assert = require('node:assert');
const test = require('node:test');
const { cost } = require('../order');

test('refuses less than none', () => assert.throws(() => cost(-1, 2), RangeError));
test('takes none', () => assert.equal(cost(0, 2), 0));
