exports.countOf = (stock, item) => stock[item];
