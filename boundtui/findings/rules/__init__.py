"""What a change did to the tests, the source and the test runner."""
