"""Bots against bots: matches, tournaments and ratings."""
