const assert = require('node:assert');
const test = require('node:test');
const { volume } = require('../player');

test('stays muted', () => assert.deepEqual([volume({ volume: 0 }), volume({})], [0, 50]));
