"""The `extend_tests` rule. Its entry is rule.py, which is loaded only when such a file has changed."""
