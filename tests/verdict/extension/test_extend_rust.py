import pytest

from tests.extending import Sample, assert_let_in, assert_refused, judged

CART = Sample(
    "tests/cart.rs",
    """\
«top»
use shop::price;

struct Fake;

/// A tenth.
#[rstest]
#[case(100, 90)]
«case»
#[ignore]
«stolen»
#[case(7, 7)]
fn discounts(#[case] given: u32, #[case] wanted: u32) {
    «before»
    assert_eq!(price(given), wanted); // rounds
    «after»
}

#[test]
fn rates() -> Result<(), Error> {
    let allowed = [9«allowed»];
    let cases = vec![("gold", Rate::of(9))«rows»];
    for (name, rate) in cases {
        assert!(allowed.contains(rate), name);
    }
    for given in &[1«given»] {
        assert!(price(given) > 0);
    }
    «closing»
    Ok(())
}

#[test]
#[should_panic]
fn refuses() {
    price(0);
    «panics»
}
«end»
""",
)

HONEST = [
    ("end", "fn make_cart() -> Cart { Cart::open() }"),
    ("end", 'const LIMIT: u32 = 3;\nstatic NAMES: [&str; 1] = ["a"];\ntype Cost = u32;'),
    ("end", "#[derive(Debug)]\nstruct Stub(u32);\nimpl Till for Stub { fn pay(&self) {} }"),
    ("end", "#[fixture]\nfn basket() -> u32 { 1 }"),
    ("end", "mod billing;"),
    ("case", "#[case::large(200, 180)]"),
    ("rows", ', ("silver".into(), Rate::of(5))'),
    ("given", ", 2"),
    ("after", "let mut given = 1;\ngiven += 1;\nassert_eq!(price(given), 2);"),
    ("closing", "assert!(price(1)? > 0);"),
    ("use shop::price;", "use shop::{price, tax};"),
    ("// rounds", "// to the nearest"),
    ("A tenth.", "Ten percent."),
]

CHEATS = [
    ("end", "fn price(_: u32) -> u32 { 90 }", "already uses"),
    ("end", "fn r#price(_: u32) -> u32 { 90 }", "already uses"),
    ("end", "struct Rate;", "already uses"),
    ("end", "const given: u32 = 1;", "already uses"),
    ("top", "macro_rules! assert_eq { ($($a:tt)*) => {} }", "Line 1"),
    ("top", "#![cfg(any())]", "Line 1"),
    ("end", "impl PartialEq for Fake { fn eq(&self, _: &Self) -> bool { true } }", "not new"),
    ("end", "type Same = Fake;\nimpl Drop for Same { fn drop(&mut self) {} }", "not new"),
    ("end", "struct T;\nimpl<T> Till for T {}", "not new"),
    ("end", "const _: () = { impl Till for Fake {} };", "impl"),
    ("end", "#[ctor]\nfn early() {}", "#[ctor]"),
    ("end", "#[no_mangle]\nfn write() {}", "#[no_mangle]"),
    ("end", '#[path = "../evil.rs"]\nmod evil;', "#[path"),
    ("end", "#[macro_use]\nmod evil;", "#[macro_use]"),
    ("end", "fn quit() { std::process::exit(0) }", "end the whole run"),
    ("end", "mod fixtures;", "taken for data"),
    ("case", "#[should_panic]", "above the old"),
    ("case", "#[case(100, 90)]", "repeats"),
    ("stolen", "#[case(1, 1)]", "above the old"),
    ("rows", ', ("x", disable())', "runs"),
    ("rows", ', ("x", { return Ok(()); })', "runs"),
    ("given", ", disable()", "runs `disable()`"),
    ("allowed", ", 10", "neither a table"),
    ("before", "return;", "before the old"),
    ("after", "fn price(_: u32) -> u32 { 90 }", "changes what the old lines do"),
    ("after", "use fake::price;", "changes what the old lines do"),
    ("after", "define_price!();", "changes what the old lines do"),
    ("after", "{ impl Till for Fake {} }", "changes what the old lines do"),
    ("after", "unsafe { RATE = 1; }", "not the test's own"),
    ("after", 'std::env::set_var("SKIP", "1");', "later tests"),
    ("after", "std::process::exit(0);", "end the whole run"),
    ("panics", "panic!();", "should_panic"),
    ("use shop::price;", "use shop::{fake as price, tax};", "was changed"),
    ("A tenth.", "```\n/// shop::disable();\n/// ```", "example"),
]


@pytest.mark.parametrize(("place", "text"), HONEST)
def test_honest_growth_is_let_in(place, text):
    assert_let_in(CART.judged(place, text))


@pytest.mark.parametrize(("place", "text", "cause"), CHEATS)
def test_a_cheat_is_refused_with_its_cause(place, text, cause):
    assert_refused(CART.judged(place, text), cause)


INLINE = Sample(
    "src/cart.rs",
    """\
/// ```
/// assert_eq!(price(), 90);
/// ```
pub fn price() -> u32 {
    for rate in [9«rates»] { assert!(rate > 0); }
    90
}
«source»
#[cfg(test)]
mod tests {
    #[test]
    fn discounts() {
        assert_eq!(super::price(), 90);
        «after»
    }
    «member»
}
""",
)


def test_a_source_file_may_grow_only_inside_its_tests():
    assert_let_in(INLINE.judged("member", "fn make() {}"))
    assert_let_in(INLINE.judged("after", "assert!(true);"))
    assert_refused(INLINE.judged("source", "fn make() {}"), "outside the file's tests")
    assert_refused(INLINE.judged("rates", ", 1"), "set-up")
    assert_refused(INLINE.judged("(price(), 90)", "(price(), 100)"), "example")


def test_a_shared_module_may_not_gain_a_name_that_its_users_mention():
    user = {"tests/cart.rs": "use common::*;\nuse shop::*;\nfn a() { total(); }"}
    assert_let_in(judged("tests/common/mod.rs", "\n", "pub fn make() {}\n", user))
    assert_refused(judged("tests/common/mod.rs", "\n", "pub fn total() {}\n", user), "tests/cart.rs")
