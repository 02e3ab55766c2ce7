const assert = require('node:assert');
const test = require('node:test');
const { stars } = require('../src/stars');

test('rounds both ways', () => assert.deepEqual([stars(4.9), stars(1.2)], ['*****', '*']));
