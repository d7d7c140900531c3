"""From a request to a review: the trusted sets, the leaks and the four questions."""
