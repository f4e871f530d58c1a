"""Intervals, relative scores and sequential tests. Every run ends with these, so they import no SciPy."""
