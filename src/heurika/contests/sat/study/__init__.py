"""The picture study: selecting a solver from an image of the formula, and from a graph of it."""
