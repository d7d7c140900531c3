"""Git's ignore rules and attributes, and the conversions that they ask for."""
