"""`heurika init`: recognises what a folder holds, and writes the heurika.toml that runs it."""
