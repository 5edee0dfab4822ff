"""Tests any PDF against a style's format rules."""
