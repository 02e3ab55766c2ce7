exports.stars = (rating) => {
  const count = Math.floor(rating);
  return '*'.repeat(count);
};
