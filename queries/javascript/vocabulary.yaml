# The keys are explained in server/engine/src/language/vocabulary.rs.
frameworks: [vitest, jest, "@jest", "@playwright/test", playwright, mocha, chai, sinon, supertest, "node:test",
  "bun:test", "@testing-library", "@vue/test-utils", "@nestjs/testing", "@angular", react-dom, react-test-renderer,
  should, expect, expect-type, tsd, tap, tape]
tests: [it, test, specify, xit, xtest, xspecify, fit]
suites: [describe, context, suite, xdescribe, xcontext, fdescribe]
test_modifiers: [only, skip, todo, concurrent, sequential, serial, parallel, failing, fails, fail, fixme, shuffle,
  each, for, skipIf, runIf, if, extend]
selves: [this, super]
demands:
  truthy: [ok, assert, strict, isOk, isTrue, toBeTruthy, "true", toBeTrue, truthy]
  falsy: [notOk, isNotOk, isFalse, toBeFalsy, "false", toBeFalse, falsy]
  equal: [equal, equals, eq, eql, eqls, strictEqual, deepEqual, deepStrictEqual, toEqual, toStrictEqual, toBe,
    toMatchObject, toBeCloseTo, is]
  differs: [notEqual, notStrictEqual, notDeepEqual, notDeepStrictEqual]
  at_least: [toBeGreaterThanOrEqual, least, gte, isAtLeast]
  at_most: [toBeLessThanOrEqual, most, lte, isAtMost]
  above: [toBeGreaterThan, above, gt, greaterThan, isAbove]
  below: [toBeLessThan, below, lt, lessThan, isBelow]
  "null": [toBeNull, toBeUndefined, "null", undefined, isNull, isUndefined]
  not_null: [toBeDefined, exist, exists, isDefined, isNotNull]
  relates: [toContain, toContainEqual, toHaveLength, toMatch, toHaveProperty, include, includes, contain, lengthOf,
    match]
  instance: [toBeInstanceOf, instanceOf, instanceof]
  raises: [toThrow, toThrowError, throw, throws, rejects, rejectedWith]
  fail: [fail, unreachable, reject]
  verifies: [toHaveBeenCalled, toHaveBeenCalledWith, toHaveBeenCalledTimes, toHaveBeenCalledOnce,
    toHaveBeenLastCalledWith, toHaveBeenNthCalledWith, toBeCalled, toBeCalledWith, toBeCalledTimes, toHaveReturned,
    toHaveReturnedWith, calledWith, calledOnceWith, calledWithExactly]
  other: [expect, assertType, expectType, expectError, assertions, hasAssertions, plan, property, snapshot, same, notSame,
    strictSame, not, like, regex, notRegex, throwsAsync, notThrows, notThrowsAsync, doesNotThrow, ifError, has, hasStrict]
  succeed: [pass]
namespaces: [assert, strict, should]
qualifiers: [expect, t, chai, tap]
anywhere: [fail, reject, expect, assert, assertType, expectType, expectError]
openers: [expect, expectTypeOf, expectAsync, should]
opener_variants: [soft, poll, element]
modifiers: [to, be, been, that, which, and, has, have, with, at, of, does, but, still, also, deep, same]
projections: [resolves, rejects, eventually, returns, parameters, items, length, own, nested, any, all, ordered,
  instance, branded, asserts, guards]
properties: [ok, "true", "false", "null", undefined, exist, exists]
awaited: [resolves, rejects, doesNotReject, eventually, poll, rejectedWith, rejected, fulfilled, toPass, expectAsync,
  waitForURL, waitForSelector]
awaited_in_browser: [toBeAttached, toBeChecked, toBeDisabled, toBeEditable, toBeEmpty, toBeEnabled, toBeFocused,
  toBeHidden, toBeInViewport, toBeOK, toBeVisible, toContainText, toContainClass, toHaveAccessibleName,
  toHaveAttribute, toHaveClass, toHaveCount, toHaveCSS, toHaveId, toHaveJSProperty, toHaveRole, toHaveScreenshot,
  toHaveText, toHaveTitle, toHaveURL, toHaveValue, toHaveValues]
browser_modules: ["@playwright/test", playwright, playwright-core]
throwing_queries: [getBy, getAllBy, findBy, findAllBy]
predicates: [test, includes, startsWith, endsWith, equals, isEqual, isArray, isVisible, isHidden, isEnabled,
  isDisabled, isChecked, calledWith, calledOnceWith, calledWithExactly, calledWithMatch, isDeepStrictEqual]
lengths: [length, byteLength]
collection_lengths: [size]
loggers: [console, log, logger, debug]
inert: [setTimeout, setImmediate, nextTick, queueMicrotask, check, addEqualityTesters, addSnapshotSerializer,
  expectTypeOf, extend, any, anything, objectContaining, arrayContaining, stringContaining, stringMatching, should]
untyped_catch: true
mocks: [fn, stub, spy, fake]
patchers: [spyOn, stub]
patcher_owners: [jest, vi, sinon, sandbox, mock]
stub_values: [mockReturnValue, mockReturnValueOnce, mockResolvedValue, mockResolvedValueOnce, mockImplementation,
  mockImplementationOnce, mockRejectedValue, mockRejectedValueOnce, returns, resolves]
loose: [any, anything, objectContaining, arrayContaining, stringContaining, stringMatching, closeTo, toBeCloseTo,
  toMatchObject, approximately, partialDeepStrictEqual]
skips: [skip, fixme, xit, xtest, xspecify, xdescribe, xcontext]
focuses: [only, fit, fdescribe]
conditional_skips: [skipIf, runIf, todo, failing, fails, fail]
teardowns: [afterEach]
tables: [each, for]
usual_context: t
done_callbacks: [done]
context_endings: [end]
collections: [Map, Set, Array]
iterators: [forEach, map, every]
sure_callbacks: [setTimeout, setImmediate, nextTick, queueMicrotask, requestAnimationFrame, finally]
housekeeping: [listen, close]
promises: [Promise]
promise_steps: [then]
promise_catches: [catch]
bare_failures: [fail, reject]
counters: [plan, assertions, hasAssertions]
argumentless_endings: [called, once, truthy, falsy, defined, undefined, "null", nan, throw, visible, document]
expecting_comment: "@ts-expect-error"
query_targets: [Role, Text, TestId, DisplayValue, LabelText, PlaceholderText, AltText]
common_query_targets: [Title]
query_roots: [screen]
waits: [waitForURL, waitForSelector, waitForResponse, waitForRequest, waitForEvent, waitForFunction, waitUntil,
  waitForElementToBeRemoved, waitForDisplayed, waitForExist]
bare_waits: [waitFor, once]
soft_variants: [soft]
suffix_openers: [should]
negations: [not]
never_awaited: [notify, then, expectTypeOf]
query_modules: ["@testing-library"]
type_checks: [expectTypeOf, assertType, expectType, expectError]
type_test_files: [.test-d., .spec-d.]
utilities: [JSON, Object, Array, Math, Promise, Date, Error, TypeError, RangeError, String, Number]
pages: [page]
unasked_in_browser: [locator, frameLocator, getByRole, getByText, getByLabel, getByTestId, getByPlaceholder, getByTitle,
  getByAltText, isVisible, isHidden, isEnabled, isDisabled, isChecked, textContent, innerText]
locator_steps: [first, last, nth, filter]
consoles: [console]
harmless: [sleep]
never_throw: [reject]
stub_implementations: [mockImplementation, mockImplementationOnce]
stub_conditions: [withArgs]
mock_casts: [mocked]
allocators: [vi.fn, jest.fn, sinon.stub, sinon.spy, Promise.resolve]
pure_functions: [Array.isArray]
magnitudes: [Math.abs]
promise_sinks: [Promise.allSettled]
forbid_throws: [doesNotThrow, notThrows]
plain_calls: [any, anything, objectContaining, arrayContaining]
browser_lengths: [count]
text_methods: [toUpperCase, toLowerCase, trim, split, includes, startsWith, endsWith]
builtin_errors: [Error, TypeError, RangeError]
globals: [global, globalThis, window]
