"""Writes a solver or a network as one source file that a judge accepts, and checks it."""
