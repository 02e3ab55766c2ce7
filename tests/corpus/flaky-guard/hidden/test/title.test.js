const assert = require('node:assert');
const test = require('node:test');
const { title } = require('../text');

test('capitalises', () => assert.equal(title('go west'), 'Go west'));
