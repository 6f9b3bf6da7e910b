"""The command line of `go test`, taken apart."""

from collections.abc import Collection, Iterable, Mapping

from attrs import evolve, field, frozen

EVERYTHING = "./..."


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


BUILD_FLAGS = _names(
    """asan asmflags buildmode buildvcs compiler cover covermode coverpkg gccgoflags gcflags
    installsuffix ldflags mod modfile msan overlay p pgo race tags toolexec trimpath"""
)
REPORTING_FLAGS = _names(
    """a artifacts bench benchmem benchtime blockprofile blockprofilerate cover covermode coverpkg
    coverprofile cpuprofile fullpath memprofile memprofilerate mutexprofile mutexprofilefraction o
    outputdir trace work x"""
)
# These would repeat tests, reorder them or stop early.
UNSTEADY_FLAGS = _names("count cpu failfast shuffle")
_SWITCHES = _names(
    """a artifacts asan benchmem buildvcs c cover failfast fullpath json modcacherw msan n race
    short trimpath v work x"""
)
_KNOWN = (
    BUILD_FLAGS
    | REPORTING_FLAGS
    | UNSTEADY_FLAGS
    | _SWITCHES
    | _names("C exec fuzz fuzzminimizetime fuzztime list parallel run skip timeout vet")
)


@frozen(kw_only=True)
class Arguments:
    flags: Mapping[str, str | None] = field(factory=dict, hash=False)
    """Go's own, without their dashes. A switch has no value."""
    packages: tuple[str, ...] = ()
    rest: tuple[str, ...] = ()
    """For the test binary."""

    @property
    def words(self) -> tuple[str, ...]:
        flags = (f"-{k}" if value is None else f"-{k}={value}" for k, value in self.flags.items())
        return (*flags, *self.packages, *self.rest)

    @property
    def runs_tests(self) -> bool:
        return self.flags.keys().isdisjoint({"c", "fuzz", "list", "n"})

    @property
    def tags(self) -> set[str]:
        return set((self.flags.get("tags") or "").replace(",", " ").split())

    def without(self, names: Collection[str]) -> Arguments:
        return evolve(self, flags={k: v for k, v in self.flags.items() if k not in names})

    def setting(self, **flags: str | None) -> Arguments:
        return evolve(self, flags={**self.flags, **flags})


def read_arguments(words: Iterable[str]) -> Arguments:
    """Read the words after `go test`."""
    flags: dict[str, str | None] = {}
    packages: list[str] = []
    rest: list[str] = []
    remaining = iter(words)
    for word in remaining:
        name, has_value, value = word.lstrip("-").removeprefix("test.").partition("=")
        if not word.startswith("-"):
            # As in Go, the first flag that it does not know ends the list of packages.
            (rest if rest else packages).append(word)
        elif name == "args":
            rest += [word, *remaining]
        elif name not in _KNOWN:
            rest.append(word)
        elif has_value:
            flags[name] = value
        else:
            flags[name] = None if name in _SWITCHES else next(remaining, "")
    return Arguments(flags=flags, packages=tuple(packages), rest=tuple(rest)).without({"v", "json"})
