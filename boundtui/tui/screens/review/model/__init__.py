"""The state of the Review screen. It holds no widgets: panes add callbacks to its `on_...` lists."""
