"""Running the checks, and what their receipts prove."""
