"""Filters of system calls, in the kernel's BPF."""

import errno
import os
import struct
from collections.abc import Iterable, Iterator, Mapping

_X86_64, _I386, _AARCH64, _ARM = 0xC000003E, 0x40000003, 0xC00000B7, 0x40000028
_ARCHITECTURES = {"x86_64": (_X86_64, _I386), "aarch64": (_AARCH64, _ARM)}
_KEY_RING = {
    _X86_64: (248, 249, 250),
    _I386: (286, 287, 288),
    _AARCH64: (217, 218, 219),
    _ARM: (309, 310, 311),
}
# The numbers on x86-64 and on arm64, which lacks the older calls.
_NUMBERS = """
    open 2 -  creat 85 -  openat 257 56  mkdir 83 -  mkdirat 258 34  mknod 133 -  mknodat 259 33
    unlink 87 -  rmdir 84 -  unlinkat 263 35  truncate 76 45  symlink 88 -  symlinkat 266 36
    rename 82 -  renameat 264 38  renameat2 316 276  link 86 -  linkat 265 37
    chmod 90 -  fchmod 91 52  fchmodat 268 53  fchmodat2 452 452
    setxattr 188 5  lsetxattr 189 6  fsetxattr 190 7  setxattrat 463 463
    removexattr 197 14  lremovexattr 198 15  fremovexattr 199 16  removexattrat 466 466
    socket 41 198  socketpair 53 199  bind 49 200  listen 50 201  connect 42 203
    sendto 44 206  sendmsg 46 211  sendmmsg 307 269  seccomp 317 277  io_uring_setup 425 425
    shmat 30 196  shmctl 31 195  semop 65 193  semtimedop 220 192  semctl 66 191
    msgsnd 69 189  msgrcv 70 188  msgctl 71 187  mq_open 240 180  mq_unlink 241 181
"""
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_X32 = 0x40000000
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
NOTIFY = 0x7FC00000


def is_supported() -> bool:
    return os.uname().machine in _ARCHITECTURES


def numbers() -> dict[str, int]:
    words = _NUMBERS.split()
    column = words[1 + [*_ARCHITECTURES].index(os.uname().machine) :: 3]
    return {name: int(n) for name, n in zip(words[::3], column, strict=True) if n != "-"}


def fail(error: int) -> int:
    return _FAIL | error


def without_key_ring() -> bytes:
    """No namespace hides the session's key ring, where logins keep tickets and passwords."""
    architectures = _ARCHITECTURES[os.uname().machine]
    return _program({architecture: _checks(architecture, {}, ()) for architecture in architectures})


def restricted(actions: Mapping[str, int], forbidden_bits: Iterable[tuple[str, int, int]]) -> bytes:
    """Also take `actions`, and fail a (call, argument, bits). No 32-bit program runs under it."""
    native, known = _ARCHITECTURES[os.uname().machine][0], numbers()
    numbered = {known[name]: action for name, action in actions.items() if name in known}
    bits = [(known[name], argument, mask) for name, argument, mask in forbidden_bits]
    return _program({native: _checks(native, numbered, bits)})


def _checks(
    architecture: int, actions: Mapping[int, int], bits: Iterable[tuple[int, int, int]]
) -> Iterator[bytes]:
    yield _step(_LOAD, _NUMBER_AT)
    yield from (_step(_IF_ANY_BIT, _X32, 1), _step(_RETURN, fail(errno.ENOSYS)))
    refused = dict.fromkeys(_KEY_RING[architecture], fail(errno.ENOSYS))
    for number, action in {**actions, **refused}.items():
        yield from (_step(_IF_EQUAL, number, 1), _step(_RETURN, action))
    for number, argument, mask in bits:
        yield from (_step(_IF_EQUAL, number, 4), _step(_LOAD, _ARGUMENTS_AT + 8 * argument))
        yield from (_step(_IF_ANY_BIT, mask, 1), _step(_RETURN, fail(errno.EOPNOTSUPP)))
        yield _step(_RETURN, _ALLOW)
    yield _step(_RETURN, _ALLOW)


def _program(checks: Mapping[int, Iterable[bytes]]) -> bytes:
    steps = [_step(_LOAD, _ARCHITECTURE_AT)]
    for architecture, lazy in checks.items():
        block = list(lazy)
        steps += [_step(_IF_EQUAL, architecture, len(block)), *block]
    return b"".join([*steps, _step(_RETURN, fail(errno.ENOSYS))])


def _step(operation: int, operand: int, else_skip: int = 0) -> bytes:
    return struct.pack("HBBI", operation, 0, else_skip, operand)
