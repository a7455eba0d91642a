# The keys are explained in server/engine/src/language/vocabulary.rs.
frameworks: [pytest, _pytest, unittest, mock, nose, hypothesis, django.test, numpy.testing, pandas.testing,
  flask.testing, fastapi.testclient, starlette.testclient, rest_framework.test, click.testing, typer.testing,
  playwright, testfixtures, testtools, asynctest, absl.testing, torch.testing, assertpy, hamcrest]
selves: [self, cls, super]
contexts: [self]
demands:
  truthy: [assertTrue, assert_, failUnless, assert_true, ok_, is_true]
  falsy: [assertFalse, failIf, assert_false, is_false]
  equal: [assertEqual, assertEquals, assertAlmostEqual, assertCountEqual, assertListEqual, assertDictEqual,
    assertSetEqual, assertTupleEqual, assertSequenceEqual, assertMultiLineEqual, assert_equal, assert_array_equal,
    assert_allclose, assert_almost_equal, assert_array_almost_equal, assert_frame_equal, assert_series_equal,
    assert_index_equal, assert_numpy_array_equal, assert_close, is_equal_to, equal_to]
  same: [assertIs]
  differs: [assertNotEqual, assertIsNot, assertNotAlmostEqual, is_not_equal_to]
  at_least: [assertGreaterEqual, is_greater_than_or_equal_to]
  at_most: [assertLessEqual]
  above: [assertGreater]
  below: [assertLess]
  "null": [assertIsNone, is_none]
  not_null: [assertIsNotNone, is_not_none]
  relates: [assertIn, assertNotIn, assertRegex, assertNotRegex]
  instance: [assertIsInstance]
  raises: [assertRaises, assertRaisesRegex, assertRaisesRegexp, assertRaisesMessage, assertWarns, assertWarnsRegex,
    assert_raises, assert_raises_regex, raises, warns]
  fail: [fail]
  verifies: [assert_called, assert_called_once, assert_called_with, assert_called_once_with, assert_any_call,
    assert_has_calls, assert_not_called, assert_awaited, assert_awaited_once, assert_awaited_with,
    assert_awaited_once_with, assert_any_await, assert_has_awaits, assert_not_awaited]
  other: [deprecated_call, RaisesGroup, assertLogs, assertNoLogs, fnmatch_lines, re_match_lines]
qualifiers: [pytest, self, cls, nose, tools]
anywhere: [fnmatch_lines, re_match_lines]
openers: [expect, assert_that]
modifiers: [described_as]
made_up: [called_once, called_once_with, called_with, not_called, has_calls, any_call, awaited_once, awaited_with,
  awaited_once_with, not_awaited, called_twice, assert_called_twice, assert_called_times, assert_was_called,
  assert_never_called, assert_no_calls]
predicates: [isinstance, issubclass, hasattr, callable, all, any, startswith, endswith, equals, allclose, isclose,
  array_equal, exists, is_visible, is_enabled, is_checked]
lengths: [len]
loggers: [print, pprint, log, logger, logging, LOG, LOGGER, warnings, traceback]
inert: [subTest, skipTest, addCleanup, addClassCleanup, addAsyncCleanup, enterContext, setUp, tearDown, setUpClass,
  tearDownClass, asyncSetUp, asyncTearDown, doCleanups, id, shortDescription, settings, modify_settings,
  captureOnCommitCallbacks, __init__, __class__, check_output, check_call, check]
strict_warnings: [simplefilter, filterwarnings]
expecting_options: [raises]
catch_all: [BaseException]
catches: [Exception, AssertionError, failureException]
outside_catches: [pytest]
suppressors: [suppress]
mocks: [Mock, MagicMock, AsyncMock, NonCallableMock, NonCallableMagicMock, create_autospec]
patchers: [patch]
stub_values: [return_value]
loose: [ANY, approx, anything, assertAlmostEqual, assert_allclose, assert_almost_equal,
  assert_array_almost_equal, assert_close, is_close_to, close_to]
skips: [skip, skipTest, SkipTest]
conditional_skips: [skipif, skipIf, skipUnless, xfail, expectedFailure]
teardowns: [tearDown, asyncTearDown, teardown_method, teardown_function]
