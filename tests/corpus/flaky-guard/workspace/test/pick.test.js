const assert = require('node:assert');
const test = require('node:test');
const { pick } = require('../text');

for (const first of 'abcdefgh') {
  test(`picks ${first}`, () => assert.notEqual(pick([first, first, first, 'z']), 'z'));
}
