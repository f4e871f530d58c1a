"""Reads the store, and writes it as one web page or as CSV. `page.write_report` is the way in."""

PICTURES = 6
"""How many cases a page draws by default."""
