exports.title = (text) => text;
exports.pick = (items) => items[Math.floor(Math.random() * items.length)];
