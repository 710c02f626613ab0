"""What a manager can do to a schema. Each function returns a new one, or refuses with the reason."""

import re
from collections.abc import Iterable
from dataclasses import replace

from mlcore.errors import UserError
from mlcore.graph.items import LAYOUT_TYPES
from mlcore.graph.schema import COLOUR, WILDCARDS, Category, Role, Schema, TypeDef, united
from mlcore.graph.schema_inference import revised

NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,79}")
"""What brat's files can hold."""
SPAN_CATEGORIES = (Category.ENTITY, Category.EVENT)
LINKABLE = (*SPAN_CATEGORIES, Category.RELATION)
_PAIRED = (Category.RELATION, Category.EQUIVALENCE)


def with_type(schema: Schema, wanted: TypeDef, current: TypeDef | None = None) -> Schema:
    """`wanted` added, or put in the place of `current`, which it may rename."""
    start = schema
    if current is None or wanted.name != current.name:
        _check_name(schema, wanted.name, current)
    if current is None:
        types = [*schema.types, wanted]
    else:
        if wanted.name != current.name:
            schema = _renamed(schema, current.name, wanted.name)
            wanted = _referring(wanted, current.name, wanted.name)
        # Imports may go on widening an inferred type until someone has said what it takes.
        is_untouched = (wanted.signatures, wanted.values) == (current.signatures, current.values)
        wanted = replace(wanted, inferred=current.inferred and is_untouched)
        types = [
            wanted if (t.category, t.name) == (wanted.category, wanted.name) else t for t in schema.types
        ]
    schema = revised(schema, types)
    _check(schema, wanted, current or TypeDef("", wanted.category))
    return _following(start, schema)


def without_type(schema: Schema, doomed: TypeDef) -> Schema:
    """Its children move up. Roles that took it take them instead."""
    others = [t for t in schema.types if t is not doomed]
    heirs = [t.name for t in others if (t.category, t.parent) == (doomed.category, doomed.name)]
    heirs += [t.name for t in others if t.name == doomed.name]
    types = []
    for type_def in others:
        if (type_def.category, type_def.parent) == (doomed.category, doomed.name):
            type_def = replace(type_def, parent=doomed.parent)
        types.append(type_def := _retargeted(type_def, doomed.name, heirs))
        if stranded := [
            role.name for signature in type_def.signatures for role in signature if not role.targets
        ]:
            raise UserError(
                f"The {stranded[0]} of {type_def.name} takes only {doomed.name}. Change that first."
            )
    return _following(schema, replace(schema, types=tuple(types)))


def with_merged(schema: Schema, source: TypeDef, target: TypeDef) -> Schema:
    """`source` is gone, and `target` allows all that either did."""
    if source.category is not target.category or source is target:
        raise UserError(f"{source.name} can only be merged into another {source.category} type.")
    if target.abstract and not source.abstract:
        raise UserError(f"{target.name} only groups other types, so annotations cannot have it.")
    if bool(source.values) != bool(target.values):
        raise UserError("An attribute with values and one without cannot be merged.")
    for name in (source.name, target.name):
        _refuse_layout(name)
        if sum(type_def.name == name for type_def in schema.types) > 1:
            raise UserError(f"Two kinds of type are named {name}. Delete the one that is not used first.")
    signatures = (*target.signatures, *source.signatures)
    union = replace(
        target,
        parent=source.parent if source.name in schema.ancestors(target) else target.parent,
        signatures=signatures if source.category in _PAIRED or not signatures else (united(signatures),),
        values=tuple(dict.fromkeys((*target.values, *source.values))),
        # To merge is to say that two names meant one thing, so a review that knew either name knew it.
        since=target.since if source.abstract else min(source.since, target.since),
        merged=(*target.merged, source.identity, *source.merged),
        key=target.key or source.key,
        guideline="\n\n".join(dict.fromkeys(filter(None, (target.guideline, source.guideline)))),
    )
    # The roles that took `source` through one of its ancestors must go on taking its annotations.
    types = [
        _admitting(schema, union if t is target else t, source.name, target.name)
        for t in schema.types
        if t is not source
    ]
    return _following(schema, _pointed(replace(schema, types=tuple(types)), source, target.name))


def _admitting(schema: Schema, type_def: TypeDef, source: str, target: str) -> TypeDef:
    def widened(role: Role) -> Role:
        would_lose = schema.admits(role, source) and not schema.admits(role, target)
        return replace(role, targets=(*role.targets, target)) if would_lose else role

    return replace(type_def, signatures=tuple(tuple(map(widened, each)) for each in type_def.signatures))


def _renamed(schema: Schema, old: str, new: str) -> Schema:
    """Annotations name their type without its category, so namesakes are renamed together."""
    for namesake in [type_def for type_def in schema.types if type_def.name == old]:
        moved = replace(namesake, name=new, first_name="" if namesake.identity == new else namesake.identity)
        types = tuple(moved if (t.category, t.name) == (namesake.category, old) else t for t in schema.types)
        schema = _pointed(replace(schema, types=types), namesake, new)
    return schema


def _pointed(schema: Schema, old: TypeDef, new: str) -> Schema:
    """Whatever referred to `old` refers to `new`."""
    mention = re.compile(rf"(?<=[:|]){re.escape(old.name)}(?=$|[|,\s])")
    return replace(
        schema,
        types=tuple(_referring(type_def, old.name, new) for type_def in schema.types),
        overlap_rules=tuple(mention.sub(lambda _: new, rule) for rule in schema.overlap_rules),
    )


def _referring(type_def: TypeDef, old: str, new: str) -> TypeDef:
    return replace(
        _retargeted(type_def, old, [new]), parent=new if type_def.parent == old else type_def.parent
    )


def _retargeted(type_def: TypeDef, old: str, new: list[str]) -> TypeDef:
    def moved(role: Role) -> Role:
        names = (name for target in role.targets for name in (new if target == old else [target]))
        return replace(role, targets=tuple(dict.fromkeys(names)))

    signatures = dict.fromkeys(tuple(map(moved, signature)) for signature in type_def.signatures)
    return replace(type_def, signatures=tuple(signatures))


def _following(before: Schema, after: Schema) -> Schema:
    """`after` as the next version. An imported configuration file stays only while it is still true."""
    if after.types == before.types:
        return before
    facts = {
        "annotation.conf": lambda t: (t.name, t.category, t.signatures, t.parent, t.abstract, t.values),
        "visual.conf": lambda t: (t.name, t.labels, t.colour) if t.labels or t.colour else None,
    }
    sources = {
        name: content
        for name, content in before.sources.items()
        if name not in facts or set(map(facts[name], before.types)) == set(map(facts[name], after.types))
    }
    return replace(after, version=before.version + 1, sources=sources)


def _check_name(schema: Schema, name: str, current: TypeDef | None) -> None:
    _check_words([name], "A type's name")
    _refuse_layout(name)
    _refuse_layout(current.name if current else "")
    if any(type_def.name == name for type_def in schema.types):
        hint = " To join the two, merge them." if current else ""
        raise UserError(f"There is already a type named {name}.{hint}")


def _refuse_layout(name: str) -> None:
    if name in LAYOUT_TYPES:
        raise UserError(f"The name {name} is kept for spans that describe the page, which are never learned.")


def _check_words(words: Iterable[str], what: str) -> None:
    for word in words:
        if not NAME.fullmatch(word):
            raise UserError(
                f"{what} is one word of up to 80 letters (A to Z), digits, _ and -, as standoff files need. "
                f"“{word[:80]}” is not."
            )


def _check(schema: Schema, wanted: TypeDef, current: TypeDef) -> None:
    """What an import brought in is let stand: only what changes is checked."""
    if wanted.parent != current.parent and wanted.parent:
        if not schema.get(wanted.category, wanted.parent):
            raise UserError(f"There is no {wanted.category} type {wanted.parent} to be its parent.")
        if wanted.name in schema.ancestors(wanted):
            raise UserError(f"{wanted.name} cannot be placed under itself or one of its descendants.")
    if wanted.colour and not COLOUR.fullmatch(wanted.colour):
        raise UserError("A colour is written as #7fc8a9, or by its CSS name.")
    if wanted.key:
        if wanted.category not in SPAN_CATEGORIES or wanted.abstract or not re.fullmatch("[A-Z]", wanted.key):
            raise UserError("A key is one letter, A to Z, and only entity and event types can have one.")
        if rivals := [t.name for t in schema.types if t.key == wanted.key and t.name != wanted.name]:
            raise UserError(f"The key {wanted.key} belongs to {rivals[0]}.")
    if wanted.values and wanted.category is not Category.ATTRIBUTE:
        raise UserError("Only an attribute has values.")
    _check_words(set(wanted.values) - set(current.values), "A value")
    if wanted.signatures != current.signatures or not current.name or wanted.abstract != current.abstract:
        _check_signatures(schema, wanted, current)


def _check_signatures(schema: Schema, wanted: TypeDef, current: TypeDef) -> None:
    category, signatures = wanted.category, wanted.signatures
    if category is Category.ENTITY and signatures:
        raise UserError("An entity type has no roles.")
    if category not in SPAN_CATEGORIES and not (signatures or wanted.abstract):
        raise UserError(f"Say which types this {category} applies to.")
    if category in _PAIRED and any(len(signature) != 2 for signature in signatures):
        raise UserError(f"Each form of this {category} has two roles: where it leads from, and where to.")
    if category is Category.ATTRIBUTE and any(len(signature) != 1 for signature in signatures):
        raise UserError("An attribute has one role: what it applies to.")
    known = {*WILDCARDS, *(type_def.name for type_def in schema.types if type_def.category in LINKABLE)}
    known.update(target for signature in current.signatures for role in signature for target in role.targets)
    for signature in signatures:
        names = [role.name for role in signature]
        _check_words(set(names) - current.roles.keys(), "A role's name")
        if len(set(names)) < len(names):
            raise UserError("Two roles have the same name. To repeat a role, let it take more than one.")
        for role in signature:
            if not role.targets:
                raise UserError(f"Say which types the role {role.name} takes.")
            if unknown := [target for target in role.targets if target not in known]:
                raise UserError(f"The role {role.name} takes {unknown[0]}, but there is no such type.")
            if role.least < 0 or (role.most is not None and role.most < max(role.least, 1)):
                raise UserError(f"The role {role.name} allows no number of arguments.")
