"""What the user pointed us at."""

import os
import re
from pathlib import Path

from attrs import field, frozen

from repodoctor.errors import SetupError

_URL = re.compile(r"[a-z][a-z0-9+.-]*://.+|(?:[\w.-]+@[\w.-]+|[\w-]+(?:\.[\w-]+)+):.+", re.I)
_CREDENTIALS = re.compile(r"(?i)(https?://)([^/]+)@([^/]+)")


@frozen(kw_only=True)
class Source:
    location: str
    """A URL with no credentials in it, or an absolute path."""
    label: str
    """As the user gave it, less any credentials."""
    folder: Path | None = None
    """Set for a working folder, whose files are copied as they are."""
    git_config: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """Hands git the URL's credentials, so that they are never written into the copy."""

    @property
    def name(self) -> str:
        """A folder name for the copy. Some tools misread dots and spaces in their own path."""
        base = re.split(r"[/:]", self.location.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
        return re.sub(r"[^\w-]+", "-", base, flags=re.ASCII).strip("-")[:60] or "repository"


def identify(source: str | os.PathLike[str]) -> Source:
    given = os.fspath(source)
    path = Path(os.path.realpath(os.path.expanduser(given)))  # noqa: PTH111
    if given and os.path.isdir(path):  # noqa: PTH112
        is_bare = os.path.isfile(path / "HEAD") and os.path.isdir(path / "objects")  # noqa: PTH112, PTH113
        label = path.name if given.strip("./") == "" else given
        return Source(location=str(path), label=label, folder=None if is_bare else path)
    if not _URL.fullmatch(given):
        hint = "Give a folder, or a whole URL such as `https://github.com/owner/name`."
        raise SetupError(f"{given or 'An empty name'} is neither a folder nor a git URL", hint=hint)
    if not (match := _CREDENTIALS.match(given)):
        return Source(location=given, label=given)
    server = f"{match[1]}{match[3]}"
    url = server + given[match.end() :]
    rewrite = (f"url.{match[0]}/.insteadOf", f"{server}/")
    return Source(location=url, label=url, git_config=(rewrite,))
