"""Reporting to GitHub: its REST API, and the files and commands of an Actions job."""
