const assert = require('node:assert');
const test = require('node:test');
const { clean } = require('../contact');

test('trims the name', () => {
  assert.deepEqual(clean({ name: ' Pat ', email: 'pat@example.com' }), { name: 'Pat', email: 'pat@example.com' });
});
