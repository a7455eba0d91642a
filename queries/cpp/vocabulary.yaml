# The keys are explained in server/engine/src/language/vocabulary.rs.
frameworks: [gtest, gmock]
own_tests: [gtest, gmock, googletest]
selves: [this, TestFixture]
implicit_self: true
values_have_addresses: true
demands:
  truthy: [EXPECT_TRUE, ASSERT_TRUE, assert]
  falsy: [EXPECT_FALSE, ASSERT_FALSE]
  equal: [EXPECT_EQ, ASSERT_EQ, EXPECT_STREQ, ASSERT_STREQ, EXPECT_FLOAT_EQ, ASSERT_FLOAT_EQ, EXPECT_DOUBLE_EQ,
    ASSERT_DOUBLE_EQ, EXPECT_NEAR, ASSERT_NEAR, Eq]
  differs: [EXPECT_NE, ASSERT_NE, EXPECT_STRNE, ASSERT_STRNE, Ne]
  at_least: [EXPECT_GE, ASSERT_GE, Ge]
  at_most: [EXPECT_LE, ASSERT_LE, Le]
  above: [EXPECT_GT, ASSERT_GT, Gt]
  below: [EXPECT_LT, ASSERT_LT, Lt]
  not_null: [NotNull]
  raises: [EXPECT_THROW, ASSERT_THROW]
  fail: [FAIL, ADD_FAILURE, ADD_FAILURE_AT, GTEST_FAIL, GTEST_FAIL_AT]
  succeed: [SUCCEED, GTEST_SUCCEED]
  matches: [EXPECT_THAT, ASSERT_THAT]
  verifies: [EXPECT_CALL]
  other: [EXPECT_ANY_THROW, ASSERT_ANY_THROW, EXPECT_NO_THROW, ASSERT_NO_THROW, EXPECT_DEATH, ASSERT_DEATH, EXPECT_EXIT,
    ASSERT_EXIT, EXPECT_DEBUG_DEATH, EXPECT_DEATH_IF_SUPPORTED, ASSERT_DEATH_IF_SUPPORTED, EXPECT_FATAL_FAILURE,
    EXPECT_NONFATAL_FAILURE, StaticAssertTypeEq, GTEST_NONFATAL_FAILURE_, GTEST_FATAL_FAILURE_, GTEST_MESSAGE_AT_,
    GTEST_ASSERT_, GTEST_TEST_BOOLEAN_]
anywhere: [FAIL, ADD_FAILURE, ADD_FAILURE_AT, GTEST_FAIL, GTEST_FAIL_AT, SUCCEED, GTEST_SUCCEED, StaticAssertTypeEq]
predicates: [empty, contains, has_value, ok]
lengths: [size, length]
loggers: [cout, cerr, clog, printf, fprintf, puts, LOG]
inert: [GetParam, SetUp, TearDown, RecordProperty, SCOPED_TRACE, ON_CALL, GTEST_SKIP]
stubbers: [ON_CALL, EXPECT_CALL]
stub_values: [WillByDefault, WillOnce, WillRepeatedly]
loose: [_, A, An, EXPECT_NEAR, ASSERT_NEAR, DoubleNear, FloatNear, AnyNumber]
skips: [GTEST_SKIP]
teardowns: [TearDown]
plain_types: [auto, bool, int, long, unsigned, double, float, size_t, char, "std::string"]
allocators: [make_unique, make_shared, std.make_unique, std.make_shared]
collections: [std.vector, std.list, std.map, std.set]
wildcards: [_]
strict_mocks: [StrictMock]
forbid_throws: [EXPECT_NO_THROW, ASSERT_NO_THROW]
plain_calls: [Return]
utilities: [std]
