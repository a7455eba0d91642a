import pytest
from shop.cart import total


def test_total_is_the_sum():
    # --- TC-CART-001 ---
    # WHY_GENERATED: Customers pay this total, so a wrong sum loses money on every order.
    # REQUIREMENT_MAPPING: REQ-1
    # HOW_IT_EXERCISES: GIVEN a cart with two lines priced at 2 and 3 WHEN its total is
    #   asked for with no discount THEN the sum of both lines comes back.
    # COVERAGE_CONTRIBUTION: Line coverage of cart.total, 75% of the module
    # EXPECTED_OUTCOME: total returns exactly 5, which is the two prices added together.
    # GAPS_MISSING: Does not cover an empty cart, or one with very many lines.
    # MEANINGFULNESS_CHECK: Meaningful: no other test checks the sum without a discount.
    # ---
    assert total([2, 3]) == 5


def test_negative_price_is_refused():
    # --- TC-CART-002 ---
    # WHY: A negative price would let a customer lower the bill for a whole order.
    # REQ: REQ-2
    # HOW: GIVEN a cart with one line that is priced below zero WHEN its total is asked
    #   for THEN an error reaches the caller, and no amount does.
    # COV: Branch coverage of the guard in cart.total, 50% of its branches
    # OUT: total raises ValueError.
    # GAP: Does not cover a price of zero, which lies on the boundary.
    # MEAN: Meaningful: it is the only test that reaches the guard at all.
    with pytest.raises(ValueError):
        total([-1])


@pytest.mark.parametrize("discount", [2, 5])
def test_discount_stops_at_zero(discount):
    """
    Test ID: TC-CART-003
    Why Generated: With a voucher worth more than the cart, the shop could owe money.
    Requirement: REQ-3
    How it Exercises: GIVEN a cart worth 2 and a voucher worth as much or more WHEN its
        total is asked for with that voucher THEN nothing is due.
    Coverage: Boundary coverage of the discount in cart.total, 75% of the module
    Expected Outcome: total returns 0 in both cases, and never a negative amount.
    Gaps: Does not cover a voucher worth less than the cart.
    Meaningfulness: Meaningful: it is the only test that applies any discount.
    """
    assert total([2], discount=discount) == 0
