const assert = require('node:assert');
const test = require('node:test');
const { restockItem } = require('../stock');

test('adds', () => assert.equal(restockItem({ nut: 1 }, 'nut', 2), 3));
test('refuses strangers', () => assert.throws(() => restockItem({}, 'nut', 2), /unknown item/));
