"""The repository as a tree, shared by Declare and Review."""
