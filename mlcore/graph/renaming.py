"""Carrying annotations from one version of a schema to another, through renamed and merged types."""

from collections.abc import Mapping
from itertools import islice, product

from mlcore.graph.coverage import Review
from mlcore.graph.fingerprints import UNTYPED, fingerprint, fingerprints
from mlcore.graph.items import Graph, Item, Kind
from mlcore.graph.schema import Schema

_BY_NAME = Schema()
"""Under it, fingerprints take each type name as it stands."""
_MOST_FORMER_MARKS = 256


def successors(old: Schema, new: Schema) -> dict[str, str]:
    """For each type of `old` that goes by another name in `new`, that name. Either may be the later one."""
    return {before: after for before, after in _counterparts(old, new).items() if after not in (before, "")}


def renaming(old: Schema, new: Schema) -> dict[str, str]:
    """As `successors`; and a type that is gone, if another has taken its name, gets one that none has."""
    taken = {name for type_def in new.types for name in (type_def.name, type_def.identity)}
    return {
        before: after or f"{before} (gone)"
        for before, after in _counterparts(old, new).items()
        if after != before and (after or before in taken)
    }


def _counterparts(old: Schema, new: Schema) -> dict[str, str]:
    if not (old.first_names or new.first_names or old.merged_into or new.merged_into):
        return {}
    now = {
        identity: type_def.name
        for type_def in new.types
        for identity in (type_def.identity, *type_def.merged)
    }
    return {
        type_def.name: next((now[each] for each in (type_def.identity, *type_def.merged) if each in now), "")
        for type_def in old.types
    }


def renamed_item(item: Item, names: Mapping[str, str]) -> Item:
    return item._replace(type=names[item.type]) if item.type in names and item.kind not in UNTYPED else item


def renamed_review(review: Review, names: Mapping[str, str]) -> Review:
    """Where either of two merged types was hidden, the review says nothing of their union."""
    return review._replace(
        except_types=tuple(sorted({names.get(name, name) for name in review.except_types}))
    )


def renamed(graph: Graph, names: Mapping[str, str]) -> Graph:
    return retyped(graph, names)[0]


def retyped(graph: Graph, names: Mapping[str, str]) -> tuple[Graph, dict[str, str]]:
    """Items that a merge makes alike become one. Also returns the survivor's key for each that is gone."""
    if not names:
        return graph, {}
    changed = Graph.of(renamed_item(item, names) for item in graph.values())
    if len({(i.kind, i.type) for i in changed.values()}) == len({(i.kind, i.type) for i in graph.values()}):
        return changed, {}
    before, after = fingerprints(graph, _BY_NAME), fingerprints(changed, _BY_NAME)
    survivors: dict[str, str] = {}
    absorbed = {}
    # A confirmed item outlives a predicted one, a likelier a less likely, else the one that kept its type.
    for item in sorted(graph.values(), key=lambda i: (-(2 if i.score is None else i.score), i.type in names)):
        survivor = survivors.setdefault(after[item.key], item.key)
        if before[survivor] != before[item.key]:
            absorbed[item.key] = survivor
    kept = Graph.of(
        item.repointed(lambda key: absorbed.get(key, key))
        for item in changed.values()
        if item.key not in absorbed
    )
    for group in kept.of_kind(Kind.EQUIVALENCE):
        kept.add(group._replace(args=tuple(dict.fromkeys(group.args))))
    # A link between two mentions that have become one no longer says anything.
    idle = kept.dependents(
        item.key
        for item in kept.values()
        if item.kind in (Kind.RELATION, Kind.EQUIVALENCE)
        and len(set(item.references)) < min(2, len(set(graph[item.key].references)))
    )
    return kept.without(idle), absorbed


class FormerMarks:
    """The fingerprints that an item may have had before types were merged, and been rejected under."""

    def __init__(self, known: Graph, schema: Schema) -> None:
        self._known, self._schema = known, schema
        self._found: dict[str, tuple[str, ...]] = {}

    def of(self, item: Item) -> tuple[str, ...]:
        """`known` must hold all that the item refers to."""
        if not self._schema.merged_into:
            return ()
        for needed in self._known.in_order(key for key in item.references if key not in self._found):
            if needed.key not in self._found:
                self._found[needed.key] = self._variants(needed)
        return self._variants(item)

    def _variants(self, item: Item) -> tuple[str, ...]:
        schema, keys = self._schema, list(dict.fromkeys(item.references))
        identities = [schema.first_names.get(item.type, item.type), *schema.merged_into.get(item.type, ())]
        choices = product(
            [item.type] if item.kind in UNTYPED else identities, *(self._found[k] for k in keys)
        )
        return tuple(
            fingerprint(item._replace(type=name), dict(zip(keys, marks, strict=True)), _BY_NAME)
            for name, *marks in islice(choices, _MOST_FORMER_MARKS)
        )
