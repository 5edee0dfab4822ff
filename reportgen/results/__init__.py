"""Typed, frozen, versioned records: the facts that analysis hands to rendering."""
