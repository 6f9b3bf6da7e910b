"""A Dask cluster as an executor."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from repodoctor.errors import SetupError, UsageError
from repodoctor.extras import require_extra


@contextmanager
def dask_executor(address: str, progress: Callable[[str], None]) -> Iterator[Executor]:
    """The scheduler gives the work of a worker that dies to another."""
    require_extra("cluster", "distributed")
    from distributed import Client

    try:
        client = Client(address, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"{address} is not the address of a Dask scheduler: {error}") from error
    except OSError as error:
        raise SetupError(f"Could not reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not client.nthreads():
            progress(f"Waiting for a worker to join {address}")
        # Dask would otherwise take an earlier result for the same arguments.
        yield client.get_executor(pure=False)
