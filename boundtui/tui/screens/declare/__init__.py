"""The Declare screen.

`flow` decides what to open it on. `model/` holds the state and imports no widget, `panes/` draw that state, and
`screen` binds the keys and connects the two. `dialogs/` and `preview` open on top of it.
"""
