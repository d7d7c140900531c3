"""Reading and changing the files on disk."""
