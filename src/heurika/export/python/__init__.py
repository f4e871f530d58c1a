"""A solver in Python as one file."""
