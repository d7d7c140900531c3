import pytest

from boundtui.text import file_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    assert file_text("café = 1\n".encode(encoding)) == "café = 1\n"


def test_an_early_nul_is_not_taken_for_utf_16():
    assert file_text(b"'\0'; test.skip()") == "'\0'; test.skip()"


def test_bytes_that_are_not_text_are_replaced():
    assert file_text(b"caf\xe9") == "caf\ufffd"
