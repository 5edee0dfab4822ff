"""From results and templates to one numbered document, which `export` writes in each format."""
