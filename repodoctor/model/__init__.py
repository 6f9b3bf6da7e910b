"""The data that flows between the core and its plugins. Nothing here starts a process."""
