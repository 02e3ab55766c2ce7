const assert = require('node:assert');
const test = require('node:test');
const { lastWord } = require('../words');

test('takes the last', () => assert.equal(lastWord('or not to be'), 'be'));
