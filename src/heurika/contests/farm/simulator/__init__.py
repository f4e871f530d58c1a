"""An exact, batched port of Kaggriculture's rules."""
