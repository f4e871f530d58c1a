"""The `neural` solver as one C++ file: a beam search written by hand, after the networks that `export` writes."""
