# The keys are explained in server/engine/src/language/vocabulary.rs.
frameworks: [org.junit, junit, org.testng, org.assertj, org.hamcrest, org.mockito, org.easymock, com.google.common.truth,
  org.springframework.test, org.springframework.boot.test, io.restassured, reactor.test, org.awaitility,
  org.testcontainers]
selves: [this, super]
implicit_self: true
message_first: [org.junit.Assert, junit.framework]
demands:
  truthy: [assertTrue, isTrue]
  falsy: [assertFalse, isFalse]
  equal: [assertEquals, assertArrayEquals, assertIterableEquals, assertSame, isEqualTo, isSameAs, is, equalTo]
  differs: [assertNotEquals, assertNotSame, isNotEqualTo]
  at_least: [isGreaterThanOrEqualTo, greaterThanOrEqualTo, hasSizeGreaterThanOrEqualTo, isAtLeast]
  at_most: [isLessThanOrEqualTo, lessThanOrEqualTo]
  above: [isGreaterThan, greaterThan]
  below: [isLessThan, lessThan]
  "null": [assertNull, isNull, nullValue]
  not_null: [assertNotNull, isNotNull, notNullValue]
  not_negative: [isNotNegative]
  relates: [contains, startsWith, endsWith, hasSize]
  raises: [assertThrows, assertThrowsExactly, expectThrows]
  fail: [fail, failBecauseExceptionWasNotThrown]
  matches: [assertThat]
  verifies: [verifyNoInteractions, verifyNoMoreInteractions, verifyZeroInteractions]
  other: [assertDoesNotThrow, assertInstanceOf, assertTimeout, assertTimeoutPreemptively, assertThatThrownBy,
    assertLinesMatch, andExpect, andExpectAll, statusCode, until, expect, expectMessage, expectCause]
anywhere: [fail, failBecauseExceptionWasNotThrown, expectThrows, andExpect, andExpectAll, verifyNoInteractions,
  verifyNoMoreInteractions, verifyZeroInteractions]
qualifiers: [then, await, atMost, assertThat]
openers: [assertThat, assertThatExceptionOfType, assertThatCode, assertThatIllegalArgumentException,
  assertThatIllegalStateException, assertThatNullPointerException]
mock_openers: [verify]
modifiers: [as, describedAs, withFailMessage, overridingErrorMessage, withRepresentation, withThreadDumpOnError]
projections: [extracting, flatExtracting, filteredOn, usingComparator, usingRecursiveComparison, usingElementComparator,
  ignoringFields, ignoringCollectionOrder, asString, asList]
soft: [SoftAssertions, BDDSoftAssertions, SoftAssert]
soft_collectors: [assertAll, errorsCollected, assertionErrorsCollected, wasSuccess]
predicates: [equals, equalsIgnoreCase, contains, containsKey, containsAll, isEmpty, isPresent, startsWith, endsWith,
  matches, deepEquals]
lengths: [size, length]
loggers: [System, log, logger, LOG, LOGGER, printStackTrace]
inert: [assertAll, assertSoftly, mock, spy, when, given, doReturn, doThrow, doNothing, doAnswer, any, anyInt,
  anyString, anyLong, eq, reset, setUp, tearDown, getClass, toString, hashCode, assumeTrue, assumeFalse, assumeThat]
expecting_options: [expected, expectedExceptions]
catch_all: [Throwable]
catches: [Error, AssertionError, AssertionFailedError]
mocks: [mock]
stubbers: [when, given]
stub_values: [thenReturn, willReturn, doReturn]
loose: [any, anyInt, anyLong, anyDouble, anyBoolean, anyString, anyList, anyMap, anySet, anything, isA, notNull,
  isCloseTo, closeTo]
skips: [Disabled, Ignore]
conditional_skips: [DisabledIf, DisabledOnOs, DisabledOnJre, DisabledIfSystemProperty, DisabledIfEnvironmentVariable]
teardowns: [AfterEach, After]
