#include "cart.h"

#include <algorithm>
#include <stdexcept>

int Total(const std::vector<int>& prices, int discount) {
  int sum = 0;
  for (int price : prices) {
    if (price < 0) throw std::invalid_argument("a price cannot be negative");
    sum += price;
  }
  return std::max(sum - discount, 0);
}
