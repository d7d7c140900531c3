"""Letters and styles for sets, leaks and severities. Every colour also has a letter, so NO_COLOR loses nothing.

Styles are Rich styles, for `rich.text.Text` and Line API segments, made to sit on the theme's `$background`.
Call `palette_of(app)` when drawing (it is cached), and redraw on `app.theme_changed_signal`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from rich.style import Style
from textual.app import App
from textual.color import Color

SET_NAMES = {
    "write": "write",
    "companion": "companion",
    "read": "read only",
    "frozen": "frozen",
    "secret": "secret",
    "none": "out of scope",
}
SEVERITY_MARKS = {"high": "!!", "medium": "!", "low": "?"}


class _Shades(NamedTuple):
    """One hue, for each kind of background."""

    on_dark: str
    on_light: str
    terminal: str  # the nearest of the terminal's own colours


# Red is kept for leaks, removals and what is wrong.
_HUES = {
    "red": _Shades("#ff7b81", "#b3172b", "red"),
    "orange": _Shades("#f5a35c", "#944600", "yellow"),
    "yellow": _Shades("#e3c567", "#735800", "yellow"),
    "green": _Shades("#6fd08c", "#11672f", "green"),
    "cyan": _Shades("#5fd0d8", "#00636e", "cyan"),
    "blue": _Shades("#7db5ff", "#0a53b8", "blue"),
    "violet": _Shades("#c3a2ff", "#6a35c2", "magenta"),
    "pink": _Shades("#f590cf", "#a11d72", "bright_magenta"),
}
_SET_HUES = {"write": "green", "companion": "green", "read": "yellow", "frozen": "cyan", "secret": "pink"}
_SEVERITY_HUES = {"high": "red", "medium": "orange", "low": "blue"}


class _DiffTints(NamedTuple):
    """The backgrounds of a diff's changed lines, and of the changed words in them."""

    added: str
    removed: str
    added_word: str
    removed_word: str


# For a terminal with 256 colours, where a faint tint would round to grey.
_COARSE_DARK_TINTS = _DiffTints("color(22)", "color(52)", "color(28)", "color(88)")
_COARSE_LIGHT_TINTS = _DiffTints("color(194)", "color(224)", "color(157)", "color(217)")


@dataclass(frozen=True, eq=False)
class Palette:
    """Every style that the screens draw with, for one theme."""

    hues: Mapping[str, Style]  # red, orange, yellow, green, cyan, blue, violet, pink
    sets: Mapping[str, Style]  # by the keys of SET_LETTERS
    severities: Mapping[str, Style]
    strong: Style
    muted: Style  # secondary text
    faint: Style  # rules, guides and line numbers
    accent: Style  # keys and headings
    good: Style
    warning: Style
    bad: Style
    leak: Style
    good_badge: Style  # a word on a solid background, such as the verdict
    warning_badge: Style
    bad_badge: Style
    cursor: Style  # laid over the row under the cursor, in the focused pane
    blurred_cursor: Style
    band: Style  # the background of a heading row
    match: Style  # a search hit
    added: Style  # the background of a line in a diff
    removed: Style
    added_word: Style
    removed_word: Style

    def verdict_badge(self, verdict: str) -> Style:
        if verdict in ("D_BOUND_OK", "D_SIGNED_OFF"):
            return self.good_badge
        return self.bad_badge if verdict.startswith("D_") else self.warning_badge


def palette_of(app: App[Any]) -> Palette:
    """The palette for the app's present theme and terminal."""
    theme = app.current_theme
    if app.no_color or theme.ansi:
        return _terminal_palette(coloured=not app.no_color)
    coarse = not app.is_headless and app.console.color_system != "truecolor"
    usual_background = "#121212" if theme.dark else "#efefef"
    return blended_palette(theme.background or usual_background, coarse)


@lru_cache(maxsize=8)
def blended_palette(background: str, coarse: bool = False) -> Palette:
    """The palette for a known background. `coarse` is for a terminal without true colour."""
    base = Color.parse(background)
    dark = base.brightness < 0.5
    ink = Color(255, 255, 255) if dark else Color(0, 0, 0)
    colours = {name: Color.parse(shades.on_dark if dark else shades.on_light) for name, shades in _HUES.items()}
    tints = _diff_tints(base, dark=dark, coarse=coarse)

    def mixed(colour: Color, share: float) -> str:
        return base.blend(colour, share).hex6

    def badge(hue: str) -> Style:
        return Style(color=ink.inverse.hex6, bgcolor=colours[hue].hex6, bold=True)

    return _palette(
        {name: Style(color=colour.hex6) for name, colour in colours.items()},
        muted=Style(color=mixed(ink, 0.62)),
        faint=Style(color=mixed(ink, 0.42)),
        good_badge=badge("green"),
        warning_badge=badge("orange"),
        bad_badge=badge("red"),
        cursor=Style(bgcolor=mixed(ink, 0.17) if coarse else mixed(Color.parse("#4c8dff"), 0.27), bold=True),
        blurred_cursor=Style(bgcolor=mixed(ink, 0.11)),
        band=Style(bgcolor=mixed(ink, 0.06)),
        match=Style(color="#000000", bgcolor="#f2cc60"),
        added=Style(bgcolor=tints.added),
        removed=Style(bgcolor=tints.removed),
        added_word=Style(color=ink.hex6, bgcolor=tints.added_word, bold=True),
        removed_word=Style(color=ink.hex6, bgcolor=tints.removed_word, bold=True),
    )


def _diff_tints(background: Color, *, dark: bool, coarse: bool) -> _DiffTints:
    if coarse:
        return _COARSE_DARK_TINTS if dark else _COARSE_LIGHT_TINTS
    green = Color.parse("#2ea043" if dark else "#3ddc6a")
    red = Color.parse("#f8404a" if dark else "#ff6b6b")
    return _DiffTints(
        added=background.blend(green, 0.17).hex6,
        removed=background.blend(red, 0.16).hex6,
        added_word=background.blend(green, 0.48).hex6,
        removed_word=background.blend(red, 0.44).hex6,
    )


@lru_cache(maxsize=2)
def _terminal_palette(coloured: bool) -> Palette:
    """The palette for an unknown background: the terminal's own colours or none, and reverse video for tints."""
    hues = {name: Style(color=shades.terminal) if coloured else Style() for name, shades in _HUES.items()}
    solid = Style(reverse=True, bold=True)
    word = Style(bold=True, underline=True)
    return _palette(
        hues,
        muted=Style(),
        faint=Style(dim=True),
        good_badge=hues["green"] + solid,
        warning_badge=hues["orange"] + solid,
        bad_badge=hues["red"] + solid,
        cursor=solid,
        blurred_cursor=word,
        band=Style(),
        match=hues["yellow"] + solid,
        added=hues["green"],
        removed=hues["red"],
        added_word=hues["green"] + word,
        removed_word=hues["red"] + word,
    )


def _palette(hues: Mapping[str, Style], **styles: Style) -> Palette:
    """A palette of the given styles, and of those that follow from the hues."""
    strong = Style(bold=True)
    return Palette(
        hues=hues,
        sets={name: hues[hue] for name, hue in _SET_HUES.items()} | {"none": styles["muted"]},
        severities={name: hues[hue] + strong for name, hue in _SEVERITY_HUES.items()},
        strong=strong,
        accent=hues["blue"],
        good=hues["green"],
        warning=hues["orange"],
        bad=hues["red"],
        leak=hues["red"] + strong,
        **styles,
    )
