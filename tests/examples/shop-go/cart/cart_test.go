package cart

import (
	"errors"
	"strconv"
	"testing"
)

func TestTotalIsTheSum(t *testing.T) {
	// --- TC-GO-CART-001 ---
	// WHY: Customers pay this total, so a wrong sum loses money on every order.
	// REQ: REQ-1
	// HOW: GIVEN a cart with two lines priced at 2 and 3 WHEN its total is asked for
	//   with no discount THEN the sum of both lines comes back.
	// COV: Line coverage of the sum in the cart total, 75% of the file
	// OUT: The total is exactly 5, which is the two prices added together.
	// GAP: Does not cover an empty cart, or one with very many lines.
	// MEAN: Meaningful: no other test checks the sum without a discount.
	// ---
	if total, err := Total([]int{2, 3}, 0); err != nil || total != 5 {
		t.Errorf("got %d, %v; want 5", total, err)
	}
}

func TestNegativePriceIsRefused(t *testing.T) {
	// --- TC-GO-CART-002 ---
	// WHY: A negative price would let a customer lower the bill for a whole order.
	// REQ: REQ-2
	// HOW: GIVEN a cart with one line that is priced below zero WHEN its total is asked
	//   for THEN an error reaches the caller, and no amount does.
	// COV: Branch coverage of the guard in the cart total, 50% of its branches
	// OUT: The call returns ErrNegativePrice, so no amount is ever charged.
	// GAP: Does not cover a price of zero, which lies on the boundary.
	// MEAN: Meaningful: it is the only test that reaches the guard at all.
	// ---
	if _, err := Total([]int{-1}, 0); !errors.Is(err, ErrNegativePrice) {
		t.Errorf("got %v; want %v", err, ErrNegativePrice)
	}
}

func TestDiscountStopsAtZero(t *testing.T) {
	// --- TC-GO-CART-003 ---
	// WHY: With a voucher worth more than the cart, the shop could owe money.
	// REQ: REQ-3
	// HOW: GIVEN a cart worth 2 and a voucher worth as much or more WHEN its total is
	//   asked for with that voucher THEN nothing is due.
	// COV: Boundary coverage of the discount in the cart total, 75% of the file
	// OUT: The total is 0 in both cases, and never a negative amount.
	// GAP: Does not cover a voucher worth less than the cart.
	// MEAN: Meaningful: it is the only test that applies any discount.
	// ---
	for _, discount := range []int{2, 5} {
		t.Run(strconv.Itoa(discount), func(t *testing.T) {
			if total, err := Total([]int{2}, discount); err != nil || total != 0 {
				t.Errorf("got %d, %v; want 0", total, err)
			}
		})
	}
}
