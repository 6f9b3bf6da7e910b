"""The repository as it was given: a checkout in which none of its code ever runs."""

import os
import posixpath
import re
from functools import cached_property
from pathlib import Path

from repodoctor.ai.patch import decode
from repodoctor.checkout.checkout import check_out
from repodoctor.checkout.git import Git
from repodoctor.checkout.source import Source
from repodoctor.errors import UsageError
from repodoctor.model.project import Project
from repodoctor.pipeline.session import Session

MAX_FILE_BYTES = 1024 * 1024

_CREDENTIALS = re.compile(
    r"(?i)(^|/)(\.env(rc|\.[^/]*)?|[^/]*\.(env|pem|key|p12|pfx|jks|tfvars|tfstate)|id_[a-z]+sa"
    r"|id_ed25519|\.(npm|net|pypi|yarn)rc(\.yml)?|\.git-credentials|\.pgpass"
    r"|\.?(secrets?|credentials)(\.(json|ya?ml|toml|ini|txt))?)$"
)


class Original:
    def __init__(self, session: Session, source: Source, ref: str | None) -> None:
        self.source = source
        self.ref = ref
        self._session = session
        root = session.new_folder("original") / source.name
        self.checkout = check_out(self.git(), source, ref, root)
        self.project = Project(root)

    def git(self) -> Git:
        session = self._session
        return Git(self.source.git_config, timeout=session.settings.timeout, cancel=session.cancel)

    @cached_property
    def texts(self) -> dict[str, str]:
        """Every file that a model may see: not links, credentials, binary or very large files."""
        texts = {}
        for path in self.project.files:
            file = self.project.root / path
            if (
                file.is_symlink()
                or _CREDENTIALS.search(path)
                or file.stat().st_size > MAX_FILE_BYTES
            ):
                continue
            if b"\0" not in (content := file.read_bytes()):
                texts[path] = decode(content)
        return texts

    def locate(self, given: str) -> str:
        """The one spelling of a path that a model gave, if it is a place for a text file."""
        path = posixpath.normpath(given)
        parts = path.lower().split("/")
        if posixpath.isabs(path) or parts[0] == "..":
            raise UsageError(f"{given} is outside the repository")
        if not path.isprintable() or re.search(r'[\\"]', path) or max(map(len, parts)) > 200:
            raise UsageError(f"{given!r} is not a plain path")
        if ".git" in parts:
            raise UsageError(f"{path} belongs to git")
        file = self.project.root / path
        if os.path.realpath(file) != str(file):
            raise UsageError(f"{path} is behind a link")
        if _CREDENTIALS.search(path):
            raise UsageError(f"{path} may hold credentials")
        if path not in self.texts and (file.exists() or any(map(Path.is_file, file.parents))):
            raise UsageError(f"{path} is not a text file of at most {MAX_FILE_BYTES >> 20} MiB")
        return path
