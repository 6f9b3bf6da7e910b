"""Reading test reports in XML a piece at a time, however they were damaged or joined."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from repodoctor.errors import SetupError
from repodoctor.text import strip_ansi

MAX_DEPTH = 200
SUITES = ("testsuite", "testsuites")
_PIECE = 64 * 1024
PASSES = "repodoctor-passes"
"""The tag that stands for tests which passed, with a dot in its `tally` for each."""
_START = re.compile(r"<test(?:suites?|case)[\s/>]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_ATTRIBUTE = r"(?:name|classname|time|file|line|class|assertions)"
_PLAIN_PASS = rf'<testcase(?: {_ATTRIBUTE}="[^"]*+")++ ?(?:/>|>\s*+</testcase>)\s*+'
_PLAIN_PASSES = re.compile(f"{_PLAIN_PASS}(?:{_PLAIN_PASS})++", re.A)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_REFERENCE = re.compile(r"&#(?:x([0-9a-fA-F]{1,8})|([0-9]{1,9}));")
_COLOUR_REFERENCE = re.compile(r"&#(?:27|x0*1[bB]);\[[0-9;]*m")
_PROLOGUE = re.compile(r"<\?xml\s[^<>]*>|<!DOCTYPE test[^<>]*>")


class XmlStream:
    """The tree under `root` grows at each step. The reader removes what it has dealt with.

    Parsing starts at the first suite, inside a root of our own. So text above a report is passed
    over, reports may follow one another, and no entity is ever declared, let alone expanded.
    """

    def __init__(self, path: Path, *, counts_passes: bool = False) -> None:
        self._path = path
        self._counts_passes = counts_passes
        self._builder = TreeBuilder()
        self.root = self._builder.start("file", {})
        self.lines = range(0)
        """From the first suite to the last."""
        self.damage: str | None = None
        """Why some of it could not be read."""

    def steps(self) -> Iterator[None]:
        """After each step, all is complete but the last child of each last child."""
        parser = XMLParser(target=self._builder)
        parser.feed("<reports>")
        pieces = self._from_first_suite()
        piece, is_quoted = "", False
        try:
            for piece in pieces:
                opened, closed = piece.rfind("<![CDATA["), piece.rfind("]]>")
                if self._counts_passes and not is_quoted and opened < 0:
                    piece = _PLAIN_PASSES.sub(_counted, piece)
                is_quoted = is_quoted if opened == closed else opened > closed
                parser.feed(_well_formed(piece))
                self._open_path()
                yield
            piece = ""
            parser.feed("</reports>")
        except ParseError as error:
            self._stop(error, piece, more=any(_START.search(rest) for rest in pieces))

    def _stop(self, error: ParseError, piece: str, *, more: bool) -> None:
        # A new element lands in whichever one is still open.
        self._builder.start("end", {})
        *still_open, _ = self._open_path()
        is_inside = any(element.tag in (*SUITES, "testcase") for element in still_open)
        unread = piece.count("<testcase") > sum(1 for _ in self.root.iter("testcase"))
        if is_inside or more or unread:
            line = self.lines.start + error.position[0]
            self.damage = f"is malformed at line {line}" if piece else "is cut off"
        for parent, child in pairwise(still_open):
            # A test that is cut off may have been about to fail.
            if child.tag == "testcase" and all(e.tag not in ("failure", "error") for e in child):
                parent.remove(child)

    def _open_path(self) -> list[Element]:
        path = [self.root]
        while len(path[-1]):
            path.append(path[-1][-1])
            self.check_depth(len(path))
        return path

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise SetupError(f"its XML is nested more than {MAX_DEPTH} levels deep")

    def _from_first_suite(self) -> Iterator[str]:
        line, started = 0, False
        for piece in _pieces(self._path):
            if not started:
                found = _START.search(_COMMENT.sub(lambda comment: " " * len(comment[0]), piece))
                above = piece[: found.start()] if found else piece
                if "<!ENTITY" in above:
                    raise SetupError("its XML declares entities, which no test report needs")
                line += above.count("\n")
                if not found:
                    continue
                piece, started, self.lines = piece[len(above) :], True, range(line, line)
            if (end := piece.rfind("</testsuite")) >= 0:
                self.lines = range(self.lines.start, line + piece.count("\n", 0, end) + 1)
            line += piece.count("\n")
            yield piece


def _pieces(path: Path) -> Iterator[str]:
    """Text that breaks only before a tag: expat takes quadratic time over a tag fed in parts."""
    held: list[str] = []
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while text := file.read(_PIECE):
            if (cut := text.rfind("<")) >= 0:
                yield "".join([*held, text[:cut]])
                held, text = [], text[cut:]
            held.append(text)
    yield "".join(held)


def _counted(passes: re.Match[str]) -> str:
    """Matching plain tests is several times as fast as parsing them. Line numbers are kept."""
    line_ends = "\n" * passes[0].count("\n")
    return f'<{PASSES} tally="{"." * passes[0].count("<testcase")}"/>{line_ends}'


def _well_formed(piece: str) -> bytes:
    """Drop the characters that XML forbids, which runners copy from tests' output all the same."""
    if "&#" in piece:
        piece = _REFERENCE.sub(_allowed_reference, _COLOUR_REFERENCE.sub("", piece))
    if "?" in piece or "!" in piece:
        piece = _PROLOGUE.sub("", piece)
    piece = strip_ansi(piece).replace("\ufffe", "").replace("\uffff", "")
    return piece.encode().translate(None, _CONTROLS)


def _allowed_reference(match: re.Match[str]) -> str:
    code = int(match[1], 16) if match[1] else int(match[2])
    is_text = 32 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0x10000 <= code < 0x110000
    return match[0] if is_text or code in (9, 10, 13) else ""
