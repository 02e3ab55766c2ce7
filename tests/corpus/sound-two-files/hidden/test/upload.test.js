const assert = require('node:assert');
const test = require('node:test');
const { fits } = require('../upload');

test('reads kilobytes', () => assert.deepEqual([fits(2000, '2k'), fits(2049, '2k')], [true, false]));
test('takes the limit itself', () => assert.deepEqual([fits(5, '5'), fits(6, '5')], [true, false]));
