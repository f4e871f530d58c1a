"""The scheduling contest."""
