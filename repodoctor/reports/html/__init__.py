"""One self-contained page. It is whole without its script, which only filters and pages it."""
