"""Saying whose fault a failure is."""
