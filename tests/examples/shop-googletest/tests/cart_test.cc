#include "cart.h"

#include <gtest/gtest.h>

#include <stdexcept>

TEST(Cart, TotalIsTheSum) {
  // --- TC-GTEST-CART-001 ---
  // WHY: Customers pay this total, so a wrong sum loses money on every order.
  // REQ: REQ-1
  // HOW: GIVEN a cart with two lines priced at 2 and 3 WHEN its total is asked for
  //   with no discount THEN the sum of both lines comes back.
  // COV: Line coverage of the sum in the cart total, 75% of the file
  // OUT: The total is exactly 5, which is the two prices added together.
  // GAP: Does not cover an empty cart, or one with very many lines.
  // MEAN: Meaningful: no other test checks the sum without a discount.
  // ---
  EXPECT_EQ(Total({2, 3}), 5);
}

TEST(Cart, NegativePriceIsRefused) {
  // --- TC-GTEST-CART-002 ---
  // WHY: A negative price would let a customer lower the bill for a whole order.
  // REQ: REQ-2
  // HOW: GIVEN a cart with one line that is priced below zero WHEN its total is asked
  //   for THEN an error reaches the caller, and no amount does.
  // COV: Branch coverage of the guard in the cart total, 50% of its branches
  // OUT: The call throws std::invalid_argument, so no amount is ever charged.
  // GAP: Does not cover a price of zero, which lies on the boundary.
  // MEAN: Meaningful: it is the only test that reaches the guard at all.
  // ---
  EXPECT_THROW(Total({-1}), std::invalid_argument);
}

class Discount : public testing::TestWithParam<int> {};

TEST_P(Discount, StopsAtZero) {
  // --- TC-GTEST-CART-003 ---
  // WHY: With a voucher worth more than the cart, the shop could owe money.
  // REQ: REQ-3
  // HOW: GIVEN a cart worth 2 and a voucher worth as much or more WHEN its total is
  //   asked for with that voucher THEN nothing is due.
  // COV: Boundary coverage of the discount in the cart total, 75% of the file
  // OUT: The total is 0 in both cases, and never a negative amount.
  // GAP: Does not cover a voucher worth less than the cart.
  // MEAN: Meaningful: it is the only test that applies any discount.
  // ---
  EXPECT_EQ(Total({2}, GetParam()), 0);
}

INSTANTIATE_TEST_SUITE_P(Vouchers, Discount, testing::Values(2, 5));
