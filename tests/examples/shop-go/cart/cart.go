// Package cart adds up what a customer owes.
package cart

import "errors"

// ErrNegativePrice is returned for a line that is priced below zero.
var ErrNegativePrice = errors.New("a price cannot be negative")

// Total is the sum of the prices less the discount, and never below zero.
func Total(prices []int, discount int) (int, error) {
	sum := 0
	for _, price := range prices {
		if price < 0 {
			return 0, ErrNegativePrice
		}
		sum += price
	}
	return max(sum-discount, 0), nil
}
