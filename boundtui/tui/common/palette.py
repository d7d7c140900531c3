"""Letters and styles for sets, leaks and severities. Every colour also has a letter, so NO_COLOR loses nothing.

Styles are Rich styles, for `rich.text.Text` and Line API segments, made to sit on the theme's `$background`.
Call `palette_of(app)` when drawing (it is cached), and redraw on `app.theme_changed_signal`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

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

# Hue: on dark, on light, in the terminal's own colours. Red is kept for leaks, removals and what is wrong.
_HUES = {
    "red": ("#ff7b81", "#b3172b", "red"),
    "orange": ("#f5a35c", "#944600", "yellow"),
    "yellow": ("#e3c567", "#735800", "yellow"),
    "green": ("#6fd08c", "#11672f", "green"),
    "cyan": ("#5fd0d8", "#00636e", "cyan"),
    "blue": ("#7db5ff", "#0a53b8", "blue"),
    "violet": ("#c3a2ff", "#6a35c2", "magenta"),
    "pink": ("#f590cf", "#a11d72", "bright_magenta"),
}
_SET_HUES = {"write": "green", "companion": "green", "read": "yellow", "frozen": "cyan", "secret": "pink"}
_SEVERITY_HUES = {"high": "red", "medium": "orange", "low": "blue"}
# Added, removed, and the words in each, where a faint tint would round to grey among 256 colours.
_COARSE_TINTS = {True: (22, 52, 28, 88), False: (194, 224, 157, 217)}


@dataclass(frozen=True, eq=False)
class Palette:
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
    good_badge: Style  # a word on a solid ground, such as the verdict
    warning_badge: Style
    bad_badge: Style
    cursor: Style  # laid over the row under the cursor, in the focused pane
    blurred_cursor: Style
    band: Style  # the ground of a heading row
    match: Style  # a search hit
    added: Style  # the ground of a line in a diff
    removed: Style
    added_word: Style
    removed_word: Style

    def verdict_badge(self, verdict: str) -> Style:
        if verdict == "D_BOUND_OK":
            return self.good_badge
        return self.bad_badge if verdict.startswith("D_") else self.warning_badge


def palette_of(app: App[Any]) -> Palette:
    theme = app.current_theme
    if app.no_color or theme.ansi:
        return _terminal_palette(coloured=not app.no_color)
    coarse = not app.is_headless and app.console.color_system != "truecolor"
    return blended_palette(theme.background or ("#121212" if theme.dark else "#efefef"), coarse)


@lru_cache(maxsize=8)
def blended_palette(background: str, coarse: bool = False) -> Palette:
    """For a known background. `coarse` is a terminal without true colour."""
    ground = Color.parse(background)
    dark = ground.brightness < 0.5
    ink = Color(255, 255, 255) if dark else Color(0, 0, 0)
    colours = {name: Color.parse(shades[0 if dark else 1]) for name, shades in _HUES.items()}
    green, red = Color.parse("#2ea043" if dark else "#3ddc6a"), Color.parse("#f8404a" if dark else "#ff6b6b")

    def mixed(colour: Color, share: float) -> str:
        return ground.blend(colour, share).hex6

    def badge(hue: str) -> Style:
        return Style(color=ink.inverse.hex6, bgcolor=colours[hue].hex6, bold=True)

    tints = [mixed(green, 0.17), mixed(red, 0.16), mixed(green, 0.48), mixed(red, 0.44)]
    if coarse:
        tints = [f"color({number})" for number in _COARSE_TINTS[dark]]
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
        added=Style(bgcolor=tints[0]),
        removed=Style(bgcolor=tints[1]),
        added_word=Style(color=ink.hex6, bgcolor=tints[2], bold=True),
        removed_word=Style(color=ink.hex6, bgcolor=tints[3], bold=True),
    )


@lru_cache(maxsize=2)
def _terminal_palette(coloured: bool) -> Palette:
    """For an unknown background: the terminal's own colours or none, with reverse video in place of tints."""
    hues = {name: Style(color=shades[2]) if coloured else Style() for name, shades in _HUES.items()}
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
