"""Code that is copied out and run by the project's own interpreter, which may be Python 3.7."""
