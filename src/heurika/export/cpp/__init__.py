"""A solver in C++ as one file."""
