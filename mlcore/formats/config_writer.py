"""Writing a schema as brat's annotation.conf and visual.conf."""

import re
from collections import defaultdict

from mlcore.formats.config_reader import ANNOTATION_CONF, VISUAL_CONF, read_visuals
from mlcore.graph.schema import ANY, COLOUR, WILDCARDS, Category, Role, Schema, TypeDef, united

_SECTIONS = {
    "entities": (Category.ENTITY,),
    "relations": (Category.RELATION, Category.EQUIVALENCE),
    "events": (Category.EVENT,),
    "attributes": (Category.ATTRIBUTE,),
}
_SYNTAX = re.compile(r"[\s,|:<>?*+{}]|^[!#\[]|^-+$")
_VALUE_SYNTAX = re.compile(r"[\s,|<>]")
_SUFFIXES = {(1, 1): "", (0, 1): "?", (0, None): "*"}
# Annotope lets any spans overlap; without a rule brat would flag each such pair.
_ANY_OVERLAP = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
_DRAWING_DEFAULTS = (
    "SPAN_DEFAULT\tfgColor:black, bgColor:lightgreen, borderColor:darken",
    "ARC_DEFAULT\tcolor:black, arrowHead:triangle-5",
    "ATTRIBUTE_DEFAULT\tglyph:*",
)


def write_config(schema: Schema) -> dict[str, str]:
    """The two files' contents by name. Imported files go out as they came, while they still hold."""
    return {
        ANNOTATION_CONF: schema.sources.get(ANNOTATION_CONF) or _annotation_conf(schema),
        VISUAL_CONF: schema.sources[VISUAL_CONF] if _visuals_hold(schema) else _visual_conf(schema),
    }


def names_brat_rejects(schema: Schema) -> list[str]:
    return [t.name for t in schema.types if not re.fullmatch(r"[A-Za-z0-9_-]+", t.name)]


def _term(name: str) -> str:
    return name if name in WILDCARDS else _SYNTAX.sub("_", name)


def _annotation_conf(schema: Schema) -> str:
    # brat's roles admit only the types that they name, where ours admit their descendants too.
    descendants = defaultdict(list)
    for type_def in schema.types:
        if not type_def.abstract and type_def.category is not Category.ATTRIBUTE:
            for ancestor in schema.ancestors(type_def):
                descendants[ancestor].append(type_def.name)
    lines = []
    for section, categories in _SECTIONS.items():
        lines += [f"[{section}]", ""]
        for category in categories:
            for depth, type_def in schema.outline(category):
                name = "\t" * depth + "!" * type_def.abstract + _term(type_def.name)
                lines += [f"{name}\t{tail}".rstrip() for tail in _arguments(type_def, descendants)]
        if section == "relations":
            lines += schema.overlap_rules or [_ANY_OVERLAP]
        lines.append("")
    return "\n".join(lines)


def _arguments(type_def: TypeDef, descendants: dict[str, list[str]]) -> list[str]:
    """What follows the name, for each line that the type takes."""

    def written(role: Role) -> str:
        names = [name for target in role.targets for name in (target, *descendants.get(target, ()))]
        targets = "|".join(dict.fromkeys(map(_term, names))) or ANY
        return f"{_SYNTAX.sub('_', role.name)}{_suffix(role)}:{targets}"

    if type_def.category in (Category.RELATION, Category.EQUIVALENCE):
        kind = ", <REL-TYPE>:symmetric-transitive" if type_def.category is Category.EQUIVALENCE else ""
        any_pair = () if type_def.abstract else (Role("Arg1", ()), Role("Arg2", ()))
        return [
            (", ".join(map(written, _distinct(signature))) + kind).removeprefix(", ")
            for signature in type_def.signatures or [any_pair]
        ]
    # brat reads only one line for an event or an attribute.
    arguments = [written(role) for role in united(type_def.signatures)]
    if type_def.category is Category.ATTRIBUTE:
        arguments = arguments or [f"Arg:{ANY}"]
        if type_def.values:
            arguments.append("Value:" + "|".join(_VALUE_SYNTAX.sub("_", value) for value in type_def.values))
    return [", ".join(arguments)]


def _distinct(pair: tuple[Role, ...]) -> tuple[Role, ...]:
    """brat refuses a line that names one role twice."""
    if len({_term(role.name) for role in pair}) == len(pair):
        return pair
    return tuple(Role(f"{role.name}{number}", role.targets) for number, role in enumerate(pair, 1))


def _suffix(role: Role) -> str:
    least, most = role.least, role.most
    if role.name[-1:].isdigit():
        # brat could not tell the second `Site1` from `Site12`, so it refuses to repeat such a role.
        least, most = min(least, 1), 1
    if (least, most) in _SUFFIXES:
        return _SUFFIXES[least, most]
    return "+" if most is None else f"{{{least}}}" if least == most else f"{{{least}-{most}}}"


def _visuals_hold(schema: Schema) -> bool:
    labels, colours = read_visuals(schema.sources.get(VISUAL_CONF, ""))
    return VISUAL_CONF in schema.sources and all(
        t.labels in ((), labels.get(t.name)) and t.colour in ("", colours.get(t.name)) for t in schema.types
    )


def _visual_conf(schema: Schema) -> str:
    labels, drawing = {}, {}
    for type_def in schema.types:
        name = _term(type_def.name)
        if type_def.labels:
            shown = [" ".join(re.sub(r"[|<>]", " ", label).split()) for label in type_def.labels]
            labels[name] = " | ".join([name, *filter(None, shown)])
        if COLOUR.fullmatch(type_def.colour):
            is_span = type_def.category in (Category.ENTITY, Category.EVENT)
            drawing[name] = f"{name}\t{'bgColor' if is_span else 'color'}:{type_def.colour}"
    lines = ["[labels]", "", *labels.values(), "", "[drawing]", "", *_DRAWING_DEFAULTS, *drawing.values()]
    return "\n".join([*lines, ""])
