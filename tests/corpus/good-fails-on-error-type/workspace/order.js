exports.cost = (quantity, price) => {
  return quantity * price;
};
