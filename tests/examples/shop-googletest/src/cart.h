#pragma once

#include <vector>

// The sum of the prices less the discount, and never below zero.
int Total(const std::vector<int>& prices, int discount = 0);
