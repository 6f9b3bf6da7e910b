"""Reading how a repository says it is tested: shell scripts, Makefiles and CI workflows.

This is a library for plugins, and no plugin itself. It reads text and runs nothing.
"""

from repodoctor_recipes.make import make_steps
from repodoctor_recipes.shell import Step, split_script
from repodoctor_recipes.workflows import Job, ci_jobs, ci_versions

__all__ = ["Job", "Step", "ci_jobs", "ci_versions", "make_steps", "split_script"]
