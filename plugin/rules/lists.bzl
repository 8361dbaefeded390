"""Helpers for lists."""

visibility("private")

def unique(items):
    """Returns the items without repeats, in the order in which they first appear."""
    return {item: None for item in items}.keys()
