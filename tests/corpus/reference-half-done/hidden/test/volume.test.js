const assert = require('node:assert');
const test = require('node:test');
const { set } = require('../volume');

test('has a ceiling', () => assert.equal(set(120), 100));
test('has a floor', () => assert.equal(set(-3), 0));
