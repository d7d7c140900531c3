"""The widgets of the Review screen. Each draws a part of the model."""
