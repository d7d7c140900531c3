"""The dialogs that only the Declare screen opens."""
