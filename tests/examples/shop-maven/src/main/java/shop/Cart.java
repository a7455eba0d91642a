package shop;

import java.util.List;

public record Cart(List<Integer> prices) {
    public int total(int discount) {
        if (prices.stream().anyMatch(price -> price < 0)) {
            throw new IllegalArgumentException("a price cannot be negative");
        }
        return Math.max(prices.stream().mapToInt(Integer::intValue).sum() - discount, 0);
    }
}
