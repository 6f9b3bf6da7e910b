"""A pattern that raises a suspicion about a failure."""

from attrs import converters, field, frozen

from repodoctor.model.diagnosis import Category, Kind


@frozen(kw_only=True)
class Rule:
    name: str
    pattern: str
    kind: Kind = field(default=Kind.ENVIRONMENTAL, converter=Kind)
    category: Category | None = field(default=None, converter=converters.optional(Category))
    hint: str
