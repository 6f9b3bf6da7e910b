"""Checking many repositories, and summing up what they have in common."""
