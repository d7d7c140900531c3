"""What the keys of the Review screen do. A `node` here is any widget of the screen, for messages and dialogs."""
