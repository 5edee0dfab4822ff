"""From results and templates to one numbered, cross-referenced document."""
