function total(prices, discount = 0) {
  if (prices.some((price) => price < 0)) {
    throw new RangeError('a price cannot be negative');
  }
  return Math.max(prices.reduce((sum, price) => sum + price, 0) - discount, 0);
}

module.exports = { total };
