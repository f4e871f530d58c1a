"""The contests that ship with heurika. Each is a plug-in, like one that a user would write."""
