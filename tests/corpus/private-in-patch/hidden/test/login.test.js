const assert = require('node:assert');
const test = require('node:test');
const { key } = require('../login');

test('ignores spaces', () => assert.equal(key('Pat '), 'pat'));
