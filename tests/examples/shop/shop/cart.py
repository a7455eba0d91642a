"""The shopping cart of the example project."""


def total(prices: list[int], discount: int = 0) -> int:
    if any(price < 0 for price in prices):
        raise ValueError("a price cannot be negative")
    return max(sum(prices) - discount, 0)
