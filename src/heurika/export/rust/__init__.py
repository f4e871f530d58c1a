"""A solver in Rust as one file."""
