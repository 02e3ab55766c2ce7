exports.parse = (text) => text.split('\n');
