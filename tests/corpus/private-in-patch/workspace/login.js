exports.key = (name) => name.toLowerCase();
