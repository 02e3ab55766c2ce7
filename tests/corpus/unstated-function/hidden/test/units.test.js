const assert = require('node:assert');
const test = require('node:test');
const { asImperial } = require('../units');

test('converts', () => assert.equal(asImperial(254), 100));
