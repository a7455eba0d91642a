# The keys are explained in server/engine/src/language/vocabulary.rs.
frameworks: [testing, net/http/httptest, github.com/stretchr/testify, go.uber.org/mock, github.com/golang/mock,
  github.com/onsi/gomega, gotest.tools]
context_types: [testing.T, testing.TB, testing.B, testing.F]
values_have_addresses: true
demands:
  truthy: ["True", Truef, Assert]
  falsy: ["False", Falsef]
  equal: [Equal, Equalf, EqualValues, Exactly, Same, ElementsMatch, JSONEq, YAMLEq, InDelta, DeepEqual]
  differs: [NotEqual, NotEqualValues, NotSame]
  at_least: [GreaterOrEqual]
  at_most: [LessOrEqual]
  above: [Greater]
  below: [Less]
  "null": [Nil, NoError, NoErrorf, NilError]
  not_null: [NotNil]
  relates: [Contains, NotContains, Regexp, NotRegexp, Len, Subset]
  fail: [Fatal, Fatalf, Fatalln, Errorf, Fail, Failf, FailNow, panic]
  verifies: [AssertCalled, AssertNotCalled, AssertNumberOfCalls, AssertExpectations]
  other: [Error, ErrorIs, ErrorAs, NotErrorIs, ErrorContains, EqualError, Empty, NotEmpty, Zero, NotZero, Panics,
    NotPanics, PanicsWithValue, PanicsWithError, Eventually, EventuallyWithT, Never, IsType, Implements, Positive,
    Negative, WithinDuration, InEpsilon, FileExists, DirExists, NoFileExists, Condition, EXPECT]
namespaces: [assert, require, Require, Assert]
anywhere: [panic, EXPECT, AssertCalled, AssertNotCalled, AssertNumberOfCalls, AssertExpectations]
failure_reports: [Fatal, Fatalf, Fatalln, Error, Errorf, Fail, FailNow]
not_reporters: [fmt, http, errors, slog, zap]
openers: [Expect]
predicates: [Is, As, DeepEqual, Equal, EqualFold, Diff, Contains, HasPrefix, HasSuffix, ObjectsAreEqual,
  ObjectsAreEqualValues]
equalities: [reflect.DeepEqual, bytes.Equal, slices.Equal, maps.Equal, cmp.Equal]
lengths: [len, cap, Len]
loggers: [Log, Logf, Errorf, Sprintf, Print, Printf, Println, print, println, log, logger, slog]
inert: [New, ObjectsAreEqual, ObjectsAreEqualValues, T, Run, SetT, Helper, Parallel, Cleanup, TempDir, Setenv, Chdir,
  Context, Name, Deadline, Failed, Log, Logf, Skip, Skipf, SkipNow, Require, Assert]
stubbers: ["On"]
stub_values: [Return]
loose: [Anything, AnythingOfType, Any, InDelta, InEpsilon, WithinDuration]
skips: [Skip, Skipf, SkipNow]
teardowns: [TearDownTest]
