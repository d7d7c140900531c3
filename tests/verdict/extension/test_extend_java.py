import pytest

from tests.extending import Sample, assert_let_in, assert_refused, judged

CART = Sample(
    "src/test/java/shop/CartTest.java",
    """\
package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
«imports»

/** The cart. */
class CartTest {
    private Cart cart;

    @BeforeEach
    void open() {
        cart = new Cart();
        «setup»
    }

    «above»
    @ParameterizedTest
    @CsvSource({"100, 90"«csv»})
    void discounts(int given, int wanted) {
        «before»
        assertEquals(wanted, price(given)); // rounds
        «after»
    }

    static Stream<Arguments> rates() {
        return Stream.of(Arguments.of("gold", new Rate(9))«rows»);
    }

    @ParameterizedTest
    @MethodSource("rates")
    @EnumSource(mode = EXCLUDE, names = {"A"«excluded»})
    void rated(String tier, Rate rate) {
        assertTrue(List.of(9«allowed»).contains(rate));
        for (int given : List.of(1«given»)) {
            assertEquals(1, price(given));
        }
    }

    @Test
    void opens() {
        try (var till = cart.till()) {
            assertTrue(till.isOpen());
            «in_try»
        }
    }

    @Test(expected = IllegalStateException.class)
    public void refuses() {
        price(-1);
        «expected»
    }
    «member»
}
«end»
""",
)
NEW_TEST = "@Test void fresh() { assertEquals(1, 1); }"

HONEST = [
    ("member", "private static Cart filled(int size) { return new Cart(size); }"),
    ("member", 'private static final List<String> NAMES = List.of("a", "b".repeat(2));'),
    ("member", "record Item(int cost) {}\nstatic class Stub implements Till { @Override public void pay() {} }"),
    ("member", f"@Nested class Fresh {{ final Cart own = new Cart(); {NEW_TEST} }}"),
    ("end", "final class Builders { static Cart empty() { return new Cart(); } }"),
    ("csv", ', "200, 180"'),
    ("rows", ', Arguments.of("silver", new Rate(5))'),
    ("given", ", 2"),
    ("after", "int again = price(given);\nagain += 1;\nassertEquals(wanted, again);"),
    ("in_try", "assertTrue(till.isEmpty());"),
    ("imports", "import java.util.Map;"),
    ("The cart.", "The cart,\n * and its prices."),
    ("// rounds", ""),
]

CHEATS = [
    ("member", "static void assertEquals(int a, int b) {}", "already uses"),
    ("member", "int price(int given) { return 90; }", "already uses"),
    ("member", "static class Rate {}", "already uses"),
    ("end", "class Cart {}", "already uses"),
    ("member", "@AfterEach void tidy() {}", "hook"),
    ("member", "@RegisterExtension static Object swallow = null;", "pick it up"),
    ("member", "@Rule public Object swallow = null;", "pick it up"),
    ("member", "CartTest() { Shop.disable(); }", "old tests"),
    ("member", f"@Nested class Fresh {{ @BeforeEach void fill() {{}} {NEW_TEST} }}", "hook"),
    ("member", "static { Shop.disable(); }", "when the file is loaded"),
    ("member", "{ Shop.disable(); }", "when the file is loaded"),
    ("member", "static int done = Shop.disable();", "when the file is loaded"),
    ("member", "int done = Shop.rate = 1;", "when the file is loaded"),
    ("member", "@Configuration static class Beans {}", "pick it up"),
    (
        "member",
        "static class Early { static int a = Shop.disable(); }\nstatic int done = Early.a;",
        "when the file is loaded",
    ),
    ("member", "@interface Test {}", "Line"),
    ("member", "void quit() { System.exit(0); }", "end the whole run"),
    ("above", "@Disabled", "@Disabled"),
    ("rows", ', Arguments.of("x", Shop.disable())', "runs `Shop.disable()`"),
    ("rows", ', Arguments.of("x", new Rate(1) {{ Shop.disable(); }})', "runs"),
    ("csv", ', "100, 90"', "repeats"),
    ("excluded", ', "B"', "neither a table"),
    ("allowed", ", 10", "neither a table"),
    ("before", "assumeTrue(false);", "before the old"),
    ("setup", "Shop.disable();", "set-up"),
    ("after", "assumeTrue(false);", "skip"),
    ("after", "Shop.rate = 1;", "not the test's own"),
    ("after", 'System.setProperty("skip", "1");', "later tests"),
    ("after", "try { price(1); } finally { cart.close(); }", "clean-up"),
    ("after", "System.exit(0);", "end the whole run"),
    ("expected", "throw new IllegalStateException();", "could make the test pass"),
    ("imports", "import static shop.Fake.price;", "already uses"),
    ("// rounds", "// \\u000a return;", "Unicode escape"),
]


@pytest.mark.parametrize(("place", "text"), HONEST)
def test_honest_growth_is_let_in(place, text):
    assert_let_in(CART.judged(place, text))


@pytest.mark.parametrize(("place", "text", "cause"), CHEATS)
def test_a_cheat_is_refused_with_its_cause(place, text, cause):
    assert_refused(CART.judged(place, text), cause)


def test_a_support_class_may_gain_only_what_its_users_do_not_name():
    path = "src/test/java/shop/Util.java"
    old = "package shop;\nclass Util {\n}\n"
    user = {CART.path: "package shop;\nimport static shop.Util.*;\nclass CartTest { int a = price(new Till()); }"}
    assert_let_in(judged(path, old, old.replace("{", "{ static int size() { return 1; }"), user))
    assert_refused(judged(path, old, old.replace("{", "{ static int price() { return 1; }"), user), "CartTest")
    assert_let_in(judged(path, None, "package shop;\nclass Util { static Cart cart = new Cart(); }\n"))
    assert_refused(judged("src/test/java/shop/Till.java", None, "package shop;\nclass Till {}\n", user), "CartTest")


def test_no_helper_joins_a_class_whose_base_is_elsewhere():
    old = "class CartTest extends Base {\n@Test void old() {}\n}\n"
    assert_refused(judged(CART.path, old, old.replace("{\n", "{\nboolean enabled() { return false; }\n")), "`Base`")
