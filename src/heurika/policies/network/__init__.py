"""The layers that all designs share."""
