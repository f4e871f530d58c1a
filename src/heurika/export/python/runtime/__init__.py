"""Code that goes into exported files. It imports nothing but the standard library."""
