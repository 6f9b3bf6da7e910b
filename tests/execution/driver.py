"""Runs one request in a back end, as whichever user starts this script.

Usage: driver.py BACK_END LOG TIMEOUT, with a pickled request on its input.
"""

import json
import pickle
import socket
import sys
from pathlib import Path

from repodoctor.execution.process import execute
from repodoctor.execution.sandboxes import repodoctor_register
from repodoctor.registry import Registry

name, log, timeout = sys.argv[1:]
# Every name leads to the tests' own servers, so that nothing leaves this machine.
look_up = socket.getaddrinfo
socket.getaddrinfo = lambda _, *rest, **options: look_up("127.0.0.1", *rest, **options)

registry = Registry()
repodoctor_register(registry)
request = pickle.load(sys.stdin.buffer)
outcome = execute(registry.sandboxes[name], request, Path(log), timeout=float(timeout))
json.dump([outcome.exit_status, outcome.stopped], sys.stdout)
