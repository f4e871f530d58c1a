"""Which solver for which case."""
