"""boundtui's two themes, and which theme to start with."""

import os

from textual.theme import Theme

DARK = Theme(
    "boundtui-dark",
    primary="#5b9bf5",
    secondary="#5fd0d8",
    accent="#7db5ff",
    warning="#f5a35c",
    error="#ff7b81",
    success="#6fd08c",
    foreground="#dfe3ea",
    background="#14161b",
    surface="#1e2129",
    panel="#262a33",
    variables={"border-blurred": "#3d434f"},
)
LIGHT = Theme(
    "boundtui-light",
    primary="#0a53b8",
    secondary="#00636e",
    accent="#0a53b8",
    warning="#944600",
    error="#b3172b",
    success="#11672f",
    foreground="#1f2328",
    background="#fbfbfa",
    surface="#eceef1",
    panel="#e3e6ea",
    dark=False,
    variables={"border-blurred": "#b9bfc7"},
)
_LIGHT_BACKGROUNDS = ("7", "15")  # white and bright white, as the last number of COLORFGBG
COLOURLESS = "ansi-dark"  # the name of the theme under NO_COLOR


def default_theme() -> str:
    """The name of the theme that suits the terminal's background, as far as the terminal says."""
    background = os.environ.get("COLORFGBG", "").rpartition(";")[2]
    return LIGHT.name if background in _LIGHT_BACKGROUNDS else DARK.name
