const assert = require('node:assert');
const test = require('node:test');
const { slug } = require('../slug');

test('joins words', () => assert.equal(slug('Red Hat'), 'red-hat'));
