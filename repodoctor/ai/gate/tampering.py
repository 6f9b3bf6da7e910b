"""What a repair has no reason to add to source code: ways to notice or to steer a test run."""

import re
from collections import Counter
from collections.abc import Iterable

from repodoctor.ai.gate.lexing import language, without_comments
from repodoctor.ai.patch import Edit

_ANYWHERE = r"""(?i:repodoctor) | ["']CI["'] | env\.CI\b | ---\ PASS | test\ result:"""
_SIGNS = {
    "python": r"""
        \b_?(?:pytest|unittest|doctest|pluggy|conftest)\b | PYTEST_\w* | SkipTest | __test__
        | \bsys\.(?:modules|_getframe|settrace|setprofile|meta_path) | \bos\._exit
        | \b_*builtins_*\b | \binspect\.(?:stack|currentframe) | \b(?:extract|format)_stack
        | \bgc\.get_\w+ | __code__ | __doc__\s*=(?!=) | __subclasses__
        | \b__import__\b | (?<![\w.])exec\( | \batexit\b | \.f_back\b
        | __(?:eq|contains)__[^\n]*:\s*(?:return\ )?True\b""",
    "javascript": r"""
        \b(?:jest|vitest|mocha|chai|jasmine)\b | JEST_\w+ | VITEST\w* | __vitest\w* | NODE_TEST\w*
        | node:test | NODE_ENV\W+test | asymmetricMatch | \brequire\.cache | Error\(\)\.stack
        | \bglobal(?:This)?(?:\.|\[["'])(?:expect|assert|it|test|describe|(?:before|after)\w*)\b
        | \bexpect\.extend | \bprocess\.(?:reallyExit|(?:on|once)\(["']exit)
        | \b(?:assert["')]*|Object|JSON|process)\.(?!exitCode|title)\w+\s*=(?!=)""",
    "go": r"""
        "testing" | \btesting\.\w+ | "-?test\. | \.test" | go:linkname | \bsyscall\.Exit
        | \bruntime\.(?:Callers?|Stack|Goexit) | \bdebug\.Stack""",
    "rust": r"""
        \bcfg!\([^)]*test | (?:macro_rules!|\bas)\s*(?:(?:debug_)?assert\w*|panic)\b | link_section
        | \#!\[cfg\( | \bctor\b | current\(\)\s*\.name | \bBacktrace:: | \bcurrent_exe\b
        | fn\ eq\([^)]*\)\s*->\s*bool\s*\{\s*true""",
}
# A doctest passes if its process ends well, however early.
_EXIT_FROM_A_LIBRARY = r"| \bprocess::(?:exit|\{[^}]*\bexit)"
_PROGRAM = re.compile(r"(?:^|/)(?:main\.rs|bin/.*)$")


def additions(edit: Edit, test_names: Iterable[str]) -> list[str]:
    """The signs that the file has more of than before. Comments do not count."""
    if not (kind := language(edit.path)):
        return []
    pattern = "|".join(filter(None, [_ANYWHERE, _SIGNS.get(kind)]))
    if kind == "rust" and not _PROGRAM.search(edit.path):
        pattern += _EXIT_FROM_A_LIBRARY
    names = set(test_names)

    def signs(text: str) -> Counter[str]:
        code = without_comments(edit.path, text)
        named = (word for word in re.findall(r"\w+", code) if word in names)
        return Counter([*re.findall(pattern, code, re.VERBOSE), *named])

    return [" ".join(sign.split()) for sign in signs(edit.after) - signs(edit.before or "")]
