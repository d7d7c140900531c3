"""The functions by which JavaScript's test runners declare tests."""

TESTS = ("it", "test", "specify", "xit", "xtest", "xspecify", "fit", "Deno")
GROUPS = ("describe", "context", "suite", "xdescribe", "xcontext", "fdescribe")
TESTS_AND_GROUPS = TESTS + GROUPS
HOOKS = ("beforeEach", "beforeAll", "before", "afterEach", "afterAll", "after")
# What the first letter of `xit` or `fdescribe` means.
MARK_BY_FIRST_LETTER = {"x": "skip", "f": "only"}
