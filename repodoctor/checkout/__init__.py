"""Making a throwaway copy of a repository. All of it happens before the repository's code runs."""
