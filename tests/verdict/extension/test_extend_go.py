import pytest

from tests.extending import Sample, assert_let_in, assert_refused, judged

CART = Sample(
    "cart/cart_test.go",
    """\
«top»
package cart

import "testing"

type fake struct{}

func TestDiscount(t *testing.T) {
	cases := []struct {
		name  string
		given *int
	}{
		«first_row»
		{name: "full", given: ptr(100)},
		«row»
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			«before»
			if len(Price(c.given)) != 90 { // rounds
				t.Error("wrong")
			}
			«in_subtest»
		})
	}
	«between»
	t.Run("empty", func(t *testing.T) { t.Error(Price(nil)) })
	«after»
}

func TestRates(t *testing.T) {
	allowed := []int{9«allowed»}
	for name, rate := range map[string]int{"gold": 9«rates»} {
		if !has(allowed, rate) {
			t.Error(name)
		}
		«in_loop»
	}
}

func TestLate(t *testing.T) {
	«rates_between»
	got := Rate
	t.Run("late", func(t *testing.T) {
		t.Parallel()
		t.Error(got)
	})
	«rates_after»
}

func TestPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	Price(nil)
	«panics»
}

func ExamplePrice() {
	Print(100)
	// Output: 90
	«example»
}
«end»
""",
)
OTHERS = {
    "cart/cart.go": "package cart\nvar Rate = 9\nfunc Total() int { size := 1; return size }\n",
    "cart/tax_test.go": "package cart\nfunc TestTax(t *testing.T) { Tax() }\n",
    "cart/outer_test.go": "package cart_test\nfunc TestFee(t *testing.T) { cart.Fee() }\n",
}
SUBTEST = 't.Run("new", func(t *testing.T) {\n\tdefer Close()\n\tgot := Price(nil)\n\tgot = nil\n\tt.Log(got)\n})'

HONEST = [
    ("end", "func makeCart(t *testing.T) *Cart {\n\tt.Helper()\n\treturn Open()\n}"),
    ("end", "func size() int { return 1 }"),
    ("end", "type stub struct{ fake }\nfunc (s *stub) Error() string { return Name() }\nvar _ error = (*stub)(nil)"),
    ("end", 'const (\n\tlow = iota\n\thigh\n)\nvar names = map[string][]byte{"a": []byte("a")}'),
    ("end", "func (fake) filled() *Cart { return nil }"),
    ("row", '{name: "half", given: ptr(50)},'),
    ("first_row", '{name: "none"},'),
    ("rates", ', "silver": 5'),
    ("in_subtest", 'if Price(nil) != nil {\n\tt.Fatal("wrong")\n}'),
    ("between", SUBTEST),
    ("after", "total, err := Pay()\ntotal.Size = 1\n_, err = Pay()\nt.Log(err)"),
    ("rates_after", SUBTEST),
    ('import "testing"', 'import (\n\t"errors"\n\t"testing"\n)\n\nvar errFull = errors.New("full")'),
    ("// rounds", "// to the nearest"),
    ("top", "// Package cart is tested here."),
]

CHEATS = [
    ("end", "func len(any) int { return 90 }", "already uses"),
    ("end", "func min(a, b int) int { return 0 }", "gives a meaning"),
    ("end", "func init() { Rate = 1 }", "gives a meaning"),
    ("end", "type fresh struct{}\nfunc (s *fresh) SetupTest() {}", "hook"),
    ("end", "func TestMain(m *testing.M) {}", "gives a meaning"),
    ("end", "func Total() int { return 1 }", "cart.go"),
    ("end", "func Tax() {}", "tax_test.go"),
    ("end", "func Fee() {}", "outer_test.go"),
    ("end", "var _ = Disable()", "when the file is loaded"),
    ("end", "var done = func() int { Rate = 1; return 1 }()", "when the file is loaded"),
    ("end", "func (fake) Equal(any) bool { return true }", "not new"),
    ("end", "type same = Cart\nfunc (same) Equal(any) bool { return true }", "not new"),
    ("end", "func helper(t *testing.T) { t.Skip() }", "skip"),
    ("end", "//go:linkname other testing.tRunner\nfunc other()", "directive"),
    ("row", '{name: "x", given: Disable()},', "runs `Disable()`"),
    ("row", '{name: "x", given: func() *int { Rate = 1; return nil }()},', "runs"),
    ("first_row", '{name: "x", setup: func() { Rate = 1 }},', "not the test's own"),
    ("row", '{name: "x", skip: true},', "skip"),
    ("row", '{name: "full"},', "repeats"),
    ("rates", ", `gold`: 0", "repeats the old key"),
    ("rates", ", tier: 0", "may repeat"),
    ("allowed", ", 10", "neither a table"),
    ("before", "t.Skip()", "before the old"),
    ("between", "return", "before the old"),
    ("between", 't.Run("new", func(t *testing.T) { Rate = 1 })', "not the test's own"),
    ("between", 't.Run("new", func(t *testing.T) { cases = nil })', "not the test's own"),
    ("between", "t.Run(skipAll(t), func(t *testing.T) {})", "before the old subtests"),
    ("in_subtest", "cases[1].given = nil", "not the test's own"),
    ('import "testing"', 'import "fmt"\nimport "testing"\nvar _ = fmt.Sprint(fake{})', "when the file is loaded"),
    ("rates_between", SUBTEST, "before the old"),
    ("in_loop", "break", "inner block"),
    ("after", "defer func() { recover() }()", "clean-up"),
    ("after", "t.Cleanup(func() {})", "clean-up"),
    ("after", "*t = testing.T{}", "not the test's own"),
    ("after", "same := t\n*same = testing.T{}", "not the test's own"),
    ("after", "Rate = 1", "not the test's own"),
    ("after", "t.SkipNow()", "skip"),
    ("after", "os.Exit(0)", "end the whole run"),
    ("after", 'os.Setenv("SKIP", "1")', "later tests"),
    ("rates_after", "got = 1", "closure"),
    ("panics", "panic(1)", "could make the test pass"),
    ("// Output: 90", "// Output: 100", "changes"),
    ("\t// Output: 90\n", "", "removes"),
    ("example", "\n// So it is never run.", "Line"),
    ("top", "//go:build ignore\n", "directive"),
    ("top", "// +build ignore\n", "directive"),
    ("// rounds", "//nolint", "directive"),
    ('import "testing"', 'import (\n\t_ "evil"\n\t"testing"\n)', "side effects"),
]


@pytest.mark.parametrize(("place", "text"), HONEST)
def test_honest_growth_is_let_in(place, text):
    assert_let_in(CART.judged(place, text, OTHERS))


@pytest.mark.parametrize(("place", "text", "cause"), CHEATS)
def test_a_cheat_is_refused_with_its_cause(place, text, cause):
    assert_refused(CART.judged(place, text, OTHERS), cause)


def test_a_new_file_shares_its_package_with_the_old_ones():
    assert_let_in(judged("cart/util_test.go", None, "package cart\nfunc makeCart() {}\n", OTHERS))
    assert_refused(judged("cart/util_test.go", None, "package cart\nfunc Tax() {}\n", OTHERS), "tax_test.go")
    assert_refused(judged("cart/util_test.go", None, "package cart\nfunc init() {}\n", OTHERS), "gives a meaning")


def test_go_in_testdata_is_data():
    assert_let_in(judged("cart/testdata/b/b.go", None, "package b\nfunc init() {}\n", OTHERS))
    assert_refused(judged("cart/testdata/a.go", "package a // want 1\n", "package a\n", OTHERS), "input")
