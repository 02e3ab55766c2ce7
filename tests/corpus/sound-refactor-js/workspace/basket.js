function total(prices) {
  return prices.reduce((sum, price) => sum + price);
}

function names(items) {
  var found = [];
  for (var i = 0; i < items.length; i++) {
    found.push('#' + items[i].name);
  }
  return found;
}

module.exports = { total, names };
