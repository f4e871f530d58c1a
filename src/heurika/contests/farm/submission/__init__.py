"""`heurika export farm`: an agent as one file that needs only NumPy."""
