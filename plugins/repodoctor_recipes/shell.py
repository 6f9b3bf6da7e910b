"""Splitting a shell script into its simple commands."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from itertools import pairwise

from attrs import evolve, field, frozen

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*\))*+\)|\$\{\{.*?\}\}|\$\{[^}]*\}|`[^`]*`"
_TOKEN = re.compile(
    r"(?P<comment>#.*)"
    r"|(?P<redirection>(?:\d*[<>]+&?|&>+)\s*[^\s;&|()]*)"
    r"|(?P<operator>&&|\|\||[;&|()\n])"
    rf"""|(?P<word>(?:'[^']*'|"(?:\\.|{_SUBSTITUTION}|[^"\\])*+"|{_SUBSTITUTION}|\\.|[^\s;&|()<>])+)"""
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_EXPANSION = re.compile(r"[$`*?\[{~]")
_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*"|\\.""")
_OPENERS = frozenset({"if", "for", "while", "until", "case"})
_CLOSERS = frozenset({"fi", "done", "esac"})
_PREFIXES = frozenset({"then", "else", "elif", "do", "{", "}", "!", "exec", "time"})
_NO_EFFECT = frozenset({"set", "unset", "true", ":", "exit", "trap"})


@frozen(kw_only=True)
class Step:
    """One simple command, without its redirections."""

    words: tuple[str, ...]
    """As they were written, with their quotes."""
    env: Mapping[str, str] = field(factory=dict, hash=False)
    """Its own variables and those exported before it. Values are not expanded."""
    directory: str = "."
    origin: str = ""
    conditional: bool = False
    """Whether it is inside an `if` or a loop, or after `||` or `!`."""

    @property
    def argv(self) -> tuple[str, ...]:
        """The words without their quotes. Nothing in them is expanded."""
        return tuple(map(_unquote, self.words))

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def needs_shell(self) -> bool:
        """Whether a word has a glob or a substitution, so that `argv` is not the whole story."""
        return any(_EXPANSION.search(_QUOTED.sub("", word)) for word in self.words)


def split_script(
    script: str, *, directory: str = ".", origin: str = "", env: Mapping[str, str] | None = None
) -> list[Step]:
    """Follow `cd` and `export`. Of a pipeline, only the first command is a step."""
    steps = []
    scopes = [Step(words=(), env=dict(env or {}), directory=directory, origin=origin)]
    depth = 0
    for operator, words in _commands(script):
        if operator == "(":
            scopes.append(scopes[-1])
        elif operator == ")" and len(scopes) > 1:
            scopes.pop()
        is_condition = operator == "||"
        while words and words[0] in _PREFIXES:
            is_condition |= words.pop(0) == "!"
        if words and words[0] in _OPENERS | _CLOSERS:
            depth += 1 if words[0] in _OPENERS else -1
        elif words and operator != "|":
            step = _step(scopes[-1], words, conditional=depth > 0 or is_condition)
            if scope := _changed_scope(scopes[-1], step):
                scopes[-1] = scopes[-1] if step.conditional else scope
            else:
                steps.append(step)
    return steps


def _commands(script: str) -> Iterator[tuple[str, list[str]]]:
    """Each command's words, with the operator before it."""
    operator = ""
    words: list[str] = []
    for token in _TOKEN.finditer(script.replace("\\\n", " ") + "\n"):
        if token["word"]:
            words.append(token["word"])
        elif token["operator"] and (words or token["operator"] != "\n" or operator in "()"):
            yield operator, words
            operator, words = token["operator"], []


def _step(scope: Step, words: list[str], *, conditional: bool) -> Step:
    env = dict(scope.env)
    skipped = 0
    for word, following in pairwise([*words, ""]):
        if _ASSIGNMENT.match(word):
            name, _, value = word.partition("=")
            env[name] = _unquote(value)
        elif word != "export" and not (word == "env" and _ASSIGNMENT.match(following)):
            break
        skipped += 1
    rest = () if words[0] == "export" else tuple(words[skipped:])
    return evolve(scope, words=rest, env=env, conditional=conditional)


def _changed_scope(scope: Step, step: Step) -> Step | None:
    """The state of the shell after `step`, if changing that is all it does."""
    match step.argv:
        case ():
            return evolve(scope, env=step.env)
        case ("cd" | "pushd", target):
            return evolve(scope, directory=posixpath.normpath(f"{scope.directory}/{target}"))
        case (program, *_) if program in _NO_EFFECT:
            return scope
    return None


def _unquote(word: str) -> str:
    if not any(mark in word for mark in "'\"\\"):
        return word
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word
