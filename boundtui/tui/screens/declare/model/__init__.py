"""The state of the Declare screen, and the edits to it. Nothing here imports a widget."""
