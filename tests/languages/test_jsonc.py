import pytest

from boundtui.languages.jsonc import parse_jsonc


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": 1} // last', {"a": 1}),
        ('{/* one\ntwo */ "a": /**/ 1}', {"a": 1}),
        ('{"a": [1, /* gone */ ],\r\n // gone\r\n}', {"a": [1]}),
        ('{"a": "src/**/*.js", "b": "http://x", "c": ",]"}', {"a": "src/**/*.js", "b": "http://x", "c": ",]"}),
        (r'{"a": "\"// kept", "b": "\ud800"}', {"a": '"// kept', "b": "\ud800"}),
    ],
)
def test_comments_and_trailing_commas_go_and_strings_stay(text, value):
    assert parse_jsonc(text) == value


@pytest.mark.parametrize("text", ["[1/**/2]", '{"a": /* unclosed', '{"a": "unclosed'])
def test_broken_text_is_an_error(text):
    with pytest.raises(ValueError):
        parse_jsonc(text)
