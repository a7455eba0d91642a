export function total(prices: number[], discount = 0): number {
  if (prices.some((price) => price < 0)) {
    throw new RangeError('a price cannot be negative');
  }
  return Math.max(prices.reduce((sum, price) => sum + price, 0) - discount, 0);
}
