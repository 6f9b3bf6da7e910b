"""Proving whose fault a failure is, by running it again with one thing changed."""
