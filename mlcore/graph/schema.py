"""The types that a corpus may use, and what may link to what."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from mlcore.graph.items import Item, Kind, Layer, base_role

ANY, ANY_ENTITY, ANY_EVENT, ANY_RELATION = "<ANY>", "<ENTITY>", "<EVENT>", "<RELATION>"
WILDCARDS = (ANY, ANY_ENTITY, ANY_EVENT, ANY_RELATION)
COLOUR = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}|[a-zA-Z]{3,20}")
"""Colours end up in style sheets, so nothing else passes for one."""


class Category(StrEnum):
    ENTITY = "entity"
    EVENT = "event"
    RELATION = "relation"
    EQUIVALENCE = "equivalence"
    ATTRIBUTE = "attribute"


_WILDCARDS = {Category.ENTITY: ANY_ENTITY, Category.EVENT: ANY_EVENT, Category.RELATION: ANY_RELATION}
_LAYERS = {Category.RELATION: Layer.RELATIONS, Category.EVENT: Layer.EVENTS}
_CATEGORY_OF_KIND = {
    Kind.EVENT: Category.EVENT,
    Kind.RELATION: Category.RELATION,
    Kind.EQUIVALENCE: Category.EQUIVALENCE,
    Kind.ATTRIBUTE: Category.ATTRIBUTE,
}


@dataclass(frozen=True)
class Role:
    name: str
    targets: tuple[str, ...]
    """Type names, each of which admits its descendants too, or wildcards such as `<ENTITY>`."""
    least: int = 1
    most: int | None = 1


@dataclass(frozen=True)
class TypeDef:
    name: str
    category: Category
    signatures: tuple[tuple[Role, ...], ...] = ()
    """The ways to fill it. A relation has two roles in each, source first; an attribute has one."""
    parent: str = ""
    abstract: bool = False
    """It only groups its children."""
    values: tuple[str, ...] = ()
    """An attribute's values; none for a flag."""
    labels: tuple[str, ...] = ()
    """Names to show, longest first."""
    colour: str = ""
    inferred: bool = False
    """Taken from data rather than declared, so later imports may widen it."""
    since: int = 0
    """The schema version that brought it in. Older reviews say nothing about it."""
    first_name: str = ""
    """Its identity, where that is not its name: it was renamed, or took a name that another once had."""
    merged: tuple[str, ...] = ()
    """The identities of the types that were merged into it."""
    key: str = ""
    """The letter that, with Alt, gives it to the selection in the editor."""
    guideline: str = ""

    @property
    def identity(self) -> str:
        """What fingerprints and models know it by. It never changes."""
        return self.first_name or self.name

    @property
    def roles(self) -> dict[str, Role]:
        return {role.name: role for signature in self.signatures for role in signature}

    def role_name(self, written: str) -> str:
        """The role that `written` fills: `Theme2` fills `Theme`, unless `Theme2` is itself a role."""
        return written if written in self.roles else base_role(written)


@dataclass(frozen=True)
class Schema:
    types: tuple[TypeDef, ...] = ()
    version: int = 0
    overlap_rules: tuple[str, ...] = ()
    """brat's `<OVERLAP>` lines. They are exported again, but not enforced."""
    sources: dict[str, str] = field(default_factory=dict)
    """Configuration files as imported, by name, for as long as they describe this schema in full."""
    guidelines: str = ""
    """What curators should know that belongs to no one type."""

    @cached_property
    def _by_name(self) -> dict[tuple[Category, str], TypeDef]:
        return {(type_def.category, type_def.name): type_def for type_def in self.types}

    @cached_property
    def _matches(self) -> dict[str, frozenset[str]]:
        """For each type, every target name that admits it."""
        matches: dict[str, frozenset[str]] = {}
        for type_def in self.types:
            if type_def.category in _WILDCARDS:
                names = {ANY, _WILDCARDS[type_def.category], type_def.name, *self.ancestors(type_def)}
                matches[type_def.name] = matches.get(type_def.name, frozenset()) | names
        return matches

    @cached_property
    def first_names(self) -> dict[str, str]:
        """For each renamed type, the name that it had at first."""
        return {type_def.name: type_def.first_name for type_def in self.types if type_def.first_name}

    @cached_property
    def merged_into(self) -> dict[str, tuple[str, ...]]:
        """For each type that has absorbed others, their identities."""
        return {type_def.name: type_def.merged for type_def in self.types if type_def.merged}

    @cached_property
    def since(self) -> dict[str, int]:
        return {type_def.name: type_def.since for type_def in self.types if not type_def.abstract}

    @cached_property
    def layers(self) -> frozenset[Layer]:
        """The layers that a document must be reviewed for before it counts as done."""
        categories = {type_def.category for type_def in self.types if not type_def.abstract}
        return frozenset({Layer.ENTITIES, *(_LAYERS[category] for category in categories & _LAYERS.keys())})

    def get(self, category: Category, name: str) -> TypeDef | None:
        return self._by_name.get((category, name))

    def of_category(self, category: Category) -> list[TypeDef]:
        """The types that annotations can have: groups are left out."""
        return [t for t in self.types if t.category is category and not t.abstract]

    def span_type(self, name: str) -> TypeDef | None:
        return self.get(Category.ENTITY, name) or self.get(Category.EVENT, name)

    def type_of(self, item: Item) -> TypeDef | None:
        if item.kind is Kind.SPAN:
            return self.span_type(item.type)
        category = _CATEGORY_OF_KIND.get(item.kind)
        return self.get(category, item.type) if category else None

    def ancestors(self, type_def: TypeDef) -> list[str]:
        """Nearest first."""
        names: list[str] = []
        parent = self.get(type_def.category, type_def.parent)
        while parent and parent.name not in names:
            names.append(parent.name)
            parent = self.get(parent.category, parent.parent)
        return names

    def outline(self, category: Category) -> Iterator[tuple[int, TypeDef]]:
        """Each type after its parent, with its depth."""
        children = defaultdict(list)
        for type_def in reversed(self.types):
            if type_def.category is category:
                ancestors = self.ancestors(type_def)
                children[ancestors[0] if ancestors and type_def.name not in ancestors else ""].append(
                    type_def
                )
        waiting = [(0, root) for root in children[""]]
        while waiting:
            depth, type_def = waiting.pop()
            yield depth, type_def
            waiting += [(depth + 1, child) for child in children[type_def.name]]

    def admits(self, role: Role, type_name: str) -> bool:
        return not self._matches.get(type_name, frozenset({ANY, type_name})).isdisjoint(role.targets)

    def relations_between(self, source: str, target: str) -> Iterator[tuple[str, str, str]]:
        """(relation type, source role, target role) for each relation that may join these two types."""
        for type_def in self.of_category(Category.RELATION):
            for first, second in type_def.signatures:
                if self.admits(first, source) and self.admits(second, target):
                    yield type_def.name, first.name, second.name
                    break

    def roles_between(self, event_type: str, argument_type: str) -> list[Role]:
        """The roles that something of `argument_type` may fill in an event."""
        type_def = self.get(Category.EVENT, event_type)
        signatures = type_def.signatures if type_def else ()
        fitting = {r.name: r for signature in signatures for r in signature if self.admits(r, argument_type)}
        return list(fitting.values())

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Schema":
        return cls(
            tuple(_type_from_json(entry) for entry in data.get("types", ())),
            data.get("version", 0),
            tuple(data.get("overlap_rules", ())),
            data.get("sources", {}),
            data.get("guidelines", ""),
        )


def united(signatures: Iterable[tuple[Role, ...]]) -> tuple[Role, ...]:
    """One signature that admits all that these do."""
    signatures = list(signatures)
    uses = defaultdict(list)
    for signature in signatures:
        for role in signature:
            uses[role.name].append(role)
    return tuple(
        Role(
            name,
            tuple(dict.fromkeys(target for role in roles for target in role.targets)),
            min(role.least for role in roles) if len(roles) >= len(signatures) else 0,
            None if any(role.most is None for role in roles) else max(role.most or 0 for role in roles),
        )
        for name, roles in uses.items()
    )


def _type_from_json(data: dict[str, Any]) -> TypeDef:
    signatures = tuple(
        tuple(Role(role["name"], tuple(role["targets"]), role["least"], role["most"]) for role in signature)
        for signature in data["signatures"]
    )
    typed: dict[str, Any] = {
        "category": Category(data["category"]),
        "signatures": signatures,
        "values": tuple(data["values"]),
        "labels": tuple(data["labels"]),
        "merged": tuple(data.get("merged", ())),
    }
    return TypeDef(**data | typed)
