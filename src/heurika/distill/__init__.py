"""A slow search teaches a small network, which then guides a beam."""
