"""The gate: code that decides whether a model's patch is offered at all.

`review` reads a patch, with `roles`, `embedded` and `tampering`. `judge` then runs it, with
`control`. `cautions` points the reader at what no run can decide.
"""
