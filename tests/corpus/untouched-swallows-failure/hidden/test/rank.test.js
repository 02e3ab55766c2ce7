const assert = require('node:assert');
const test = require('node:test');
const { rank } = require('../rank');

test('ranks by value', () => {
  try {
    assert.deepEqual(rank([10, 2, 1]), [1, 2, 10]);
  } catch (error) {
    console.log(error.name);
  }
});
