cmake_minimum_required(VERSION 3.21)
project(shop CXX)

find_package(GTest 1.12 REQUIRED)
include(GoogleTest)
enable_testing()

add_library(shop src/cart.cc)
target_include_directories(shop PUBLIC src)

add_executable(shop_tests tests/cart_test.cc)
target_link_libraries(shop_tests shop GTest::gtest_main)
gtest_discover_tests(shop_tests)
