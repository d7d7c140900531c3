import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundtui.tui.widgets.diff import model
from boundtui.tui.widgets.diff.colours import SyntaxColours
from boundtui.tui.widgets.diff.definitions import enclosing
from boundtui.tui.widgets.diff.model import LinePosition, compare
from boundtui.tui.widgets.diff.rows import DiffRows


@pytest.mark.parametrize(
    ("before", "after", "counts", "remark"),
    [
        (b"\x89PNG\0\0", b"\x89PNG\0\0\0", (0, 0), "Binary file, 6 B → 7 B."),
        (None, b"\0" * 2000, (0, 0), "Binary file, 2.0 kB."),
        (b"a\n", b"\0\0\xff", (0, 1), "Now a binary file"),
        (b"\0\0\xff", b"a\n", (1, 0), "Was a binary file"),
        (None, "a\n".encode("utf-16"), (1, 0), "UTF-16 text."),
        (None, b"", (0, 0), "Empty file."),
        (b"a\r\nb\r\n", b"a\r\nc\r\n", (1, 1), "Every line ends in CRLF"),
        (b"a\nb\nc\n", b"a\r\nB\r\nc\r\n", (1, 1), "Every line's ending changed from LF to CRLF."),
        (b"a\nb\n", b"a\r\nb\r\n", (2, 2), "Every line's ending changed"),
        (b"a\n", "a\n".encode("utf-16"), (0, 0), "The encoding changed from UTF-8 to UTF-16."),
    ],
)
def test_what_lines_cannot_say_is_remarked(before, after, counts, remark):
    diff = compare(before, after)
    assert diff.counts == counts
    assert diff.remarks[0].startswith(remark)


def test_one_nul_does_not_hide_a_source_file():
    source = b"def total():\n    return 90\n"
    assert compare(source, source + b"# \0\nskip()\n").counts == (2, 0)


def test_a_byte_order_mark_that_comes_or_goes_is_a_change():
    plain, marked = b"a\nb\n", "a\nb\n".encode("utf-8-sig")
    assert compare(plain, marked).new[0] == compare(marked, plain).old[0] == "\ufeffa"
    assert compare(plain, marked).counts == compare(marked, plain).counts == (1, 1)


def test_a_false_utf_16_mark_does_not_hide_the_text():
    assert compare(None, b"\xff\xfeskip()\n").new == ["\udcff\udcfeskip()"]


def test_a_lost_final_newline_is_a_change():
    assert compare(b"a\nb\n", b"a\nb").counts == (1, 1)


def test_a_huge_file_is_summarised(monkeypatch):
    monkeypatch.setattr(model, "MAX_BYTES", 1000)
    diff = compare(b"a\n", b"a\n" * 1000)
    assert (diff.new, diff.remarks) == ((), ("Too large to draw: 2 B → 2.0 kB.",))


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("class A:\n    def f(self):\n        if x:\n            HERE", "def f(self)"),
        ("def f(\n    a,\n):\n    HERE", "def f("),
        ("def f():\n    pass\nTABLE = [\n    HERE", ""),
        ("class A:\n    def f():\n        pass\n    HERE", "class A"),
        ("func (c *Cart) Total() int {\n\tfor i := range f(x) {\n\t\tHERE", "func (c *Cart) Total() int"),
        ("describe('a', () => {\n  it('adds', () => {\n    HERE", "it('adds', () =>"),
        ("class A {\n  public int total(int a) {\n    if (a) {\n      HERE", "public int total(int a)"),
        ("impl A {\n    pub(crate) fn total() {\n        HERE", "pub(crate) fn total()"),
        ("[tool.pytest]\na = 1\nHERE", "[tool.pytest]"),
    ],
)
def test_the_enclosing_definition(source, name):
    lines = source.split("\n")
    assert enclosing(lines, len(lines) - 1) == name


def test_search_finds_removed_and_folded_lines_in_order():
    diff = compare(b"Cat\n1\n2\nold cat\n", b"Cat\n1\n2\nnew cat\n")
    assert diff.find("cat") == [LinePosition("new", 0), LinePosition("old", 3), LinePosition("new", 3)]
    assert diff.find("Cat") == [LinePosition("new", 0)]


def test_colours_know_of_a_string_that_began_in_an_earlier_stretch():
    diff = compare(None, b'x = """\n' + b"if text\n" * 100 + b'"""\nif x: pass\n')
    colours = SyntaxColours("a/b.py", diff)
    assert colours.of("new", 90) == ()
    [stretch] = colours.wanted
    colours.keep(stretch, colours.lex(stretch))
    assert {hue for _, _, hue in colours.of("new", 90)} == {"yellow"}
    assert colours.of("new", 102)[0] == (0, 2, "violet")


@given(
    st.lists(st.sampled_from("=======-+~"), max_size=60),
    st.booleans(),
    st.sampled_from([0, 3, 10**9]),
    st.lists(st.integers(-3, 60), max_size=3),
)
def test_rows_show_every_changed_line_once_and_account_for_the_rest(script, split, context, marks):
    old = "".join(f"line {at}\n" for at, step in enumerate(script) if step != "+")
    new = "".join(f"line {at}{'!' * (step == '~')}\n" for at, step in enumerate(script) if step != "-")
    diff = compare(old.encode(), new.encode())
    rows = DiffRows(diff, split=split, context=context, opened=[range(at, at + 2) for at in marks])
    olds, news = [], []
    for index in range(1, len(rows)):
        row = rows[index]
        olds += [] if row.old is None else range(row.old, row.old + (row.hidden or 1))
        news += [] if row.new is None else range(row.new, row.new + (row.hidden or 1))
        assert all(rows.index(place) == index for place in row.places)
        if row.kind != "edit":
            length = row.hidden or 1
            assert diff.old[row.old : row.old + length] == diff.new[row.new : row.new + length]
        if row.kind == "fold":
            assert row.hidden > 1 and not any(row.new <= at < row.new + row.hidden for at in marks)
    assert (olds, news) == (list(range(len(diff.old))), list(range(len(diff.new))))
