import pytest
from textual.app import App
from textual.color import Color

from boundtui.sets.bounds import SET_LETTERS
from boundtui.tui.common.palette import palette_of


def luminance(colour):
    channels = [part / 255 for part in colour]
    red, green, blue = (c / 12.92 if c <= 0.03928 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one, other):
    low, high = sorted((luminance(one), luminance(other)))
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("theme", ["textual-dark", "textual-light", "nord", "solarized-light", "gruvbox"])
@pytest.mark.parametrize("colours", ["truecolor", "256"])
def test_text_is_readable_on_the_theme(theme, colours, monkeypatch):
    monkeypatch.setattr("textual.constants.COLOR_SYSTEM", colours)
    app = App()
    app.theme = theme
    palette = palette_of(app)
    ground = Color.parse(app.get_css_variables()["background"]).rgb
    for style in [*palette.hues.values(), *palette.sets.values(), palette.muted]:
        assert contrast(style.color.get_truecolor(), ground) >= 4.5
    for style in [palette.good_badge, palette.bad_badge, palette.added_word, palette.removed_word, palette.match]:
        assert contrast(style.color.get_truecolor(), style.bgcolor.get_truecolor()) >= 4.5


def test_without_colour_the_cursor_and_changed_words_still_stand_out(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    palette = palette_of(App())
    assert palette.cursor.reverse and palette.added_word.underline and palette.bad_badge.reverse
    assert palette.leak.color is None
    assert len(set(SET_LETTERS.values())) == len(palette.sets)
