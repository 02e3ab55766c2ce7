exports.bytes = (text) => parseInt(text, 10);
