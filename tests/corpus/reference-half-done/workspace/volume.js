exports.set = (level) => level;
