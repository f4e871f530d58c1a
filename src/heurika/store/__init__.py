"""Runs, results and kept files: one SQLite file and a folder of blobs."""
