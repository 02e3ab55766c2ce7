const assert = require('node:assert');
const test = require('node:test');
const { show } = require('../clock');

test('pads', () => assert.equal(show(9, 5), '9:05'));
