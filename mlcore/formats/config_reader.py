"""Reading brat's annotation.conf and visual.conf."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from mlcore.errors import UserError
from mlcore.formats import limits
from mlcore.graph.schema import (
    ANY,
    ANY_ENTITY,
    ANY_EVENT,
    ANY_RELATION,
    COLOUR,
    Category,
    Role,
    Schema,
    TypeDef,
)

ANNOTATION_CONF, VISUAL_CONF = "annotation.conf", "visual.conf"

_CATEGORIES = {
    "entities": Category.ENTITY,
    "spans": Category.ENTITY,
    "relations": Category.RELATION,
    "events": Category.EVENT,
    "attributes": Category.ATTRIBUTE,
}
_OVERLAP_RULES = ("<OVERLAP>", "ENTITY-NESTING")
_SETTINGS = ("REL-TYPE", "OVL-TYPE", "DEFAULT", "GLYPH-POS", "NORM", "URL", "URLBASE")
_BUILT_IN = {ANY, ANY_ENTITY, ANY_EVENT, ANY_RELATION, "<NONE>", "<EMPTY>", "<OVERLAP>", "<INHERIT>"} | {
    f"<{name}>" for name in _SETTINGS
}
_SECTION = re.compile(r"\[([^\]]*)\]")
_MACRO = re.compile(r"<[\w-]+>")
_DEFINITION = re.compile(r"(<[\w-]+>) ?=(.*)")
_ROLE = re.compile(r"([^\s?*+{}]+)(?:([?*+])|\{(\d{1,4})(?:-(\d{1,4}))?\})?")
_COUNTS = {None: (1, 1), "?": (0, 1), "*": (0, None), "+": (1, None)}
_MOST_MACRO_LEVELS = 20


class _Line(NamedTuple):
    where: str
    section: str
    indent: int
    text: str


def read_config(files: Mapping[str, str], folder: str = "") -> Schema:
    """The schema that one folder's configuration files (contents by name) declare. Either may be missing."""
    types, overlap_rules = _read_types(files.get(ANNOTATION_CONF, ""), folder + ANNOTATION_CONF)
    return styled(Schema(types, overlap_rules=overlap_rules, sources=dict(files)))


def styled(schema: Schema) -> Schema:
    """`schema` with its visual.conf's labels and colours on the types that have none, inferred ones too."""
    labels, colours = read_visuals(schema.sources.get(VISUAL_CONF, ""))
    types = tuple(
        replace(t, labels=t.labels or labels.get(t.name, ()), colour=t.colour or colours.get(t.name, ""))
        for t in schema.types
    )
    return replace(schema, types=types)


def read_visuals(content: str) -> tuple[dict[str, tuple[str, ...]], dict[str, str]]:
    """Labels and colours by type name. They only decorate, so what cannot be used is passed over."""
    labels: dict[str, tuple[str, ...]] = {}
    colours: dict[str, str] = {}
    for line in _lines(content, VISUAL_CONF):
        if line.section == "labels":
            name, *names = [term.strip() for term in line.text.split("|")]
            labels[name] = tuple(filter(None, names))
        elif line.section == "drawing":
            name, *rest = line.text.split(None, 1)
            pairs = [setting.partition(":") for setting in "".join(rest).split(",")]
            settings = {key.strip(): value.strip() for key, _, value in pairs}
            colour = settings.get("bgColor") or settings.get("color", "")
            if COLOUR.fullmatch(colour):
                colours[name] = colour
    return labels, colours


def _lines(content: str, file: str) -> Iterator[_Line]:
    section = ""
    for number, line in enumerate(re.split(r"\r\n?|\n", content.removeprefix("\ufeff")), 1):
        text = line.strip()
        if header := _SECTION.fullmatch(text):
            section = header[1].strip().lower()
        elif text.strip("-") and not text.startswith("#"):
            yield _Line(f"{file}, line {number}", section, len(line) - len(line.lstrip()), text)


def _expanded(lines: Iterator[_Line]) -> Iterator[_Line]:
    """The lines with their macros filled in. A macro holds within its section."""
    macros: dict[tuple[str, str], str] = {}
    room = 4 * limits.CONFIG_BYTES

    def fill(text: str, line: _Line, level: int) -> str:
        def value_of(use: re.Match[str]) -> str:
            nonlocal room
            if use[0] in _BUILT_IN:
                return use[0]
            value = macros.get((line.section, use[0]))
            if value is None:
                raise UserError(f"{line.where}: define the macro {use[0]} earlier in [{line.section}].")
            room -= len(value) + 100
            if level > _MOST_MACRO_LEVELS or room < 0:
                raise UserError(f"{line.where}: the macro {use[0]} refers to itself, or grows too long.")
            return fill(value, line, level + 1)

        return _MACRO.sub(value_of, text)

    for line in lines:
        if line.section not in _CATEGORIES:
            if not line.section:
                raise UserError(f"{line.where}: put a section heading, such as [entities], before it.")
        elif definition := _DEFINITION.match(line.text):
            macros[line.section, definition[1]] = definition[2].strip()
        elif text := fill(line.text, line, 0).strip():
            yield line._replace(text=text)


def _read_types(content: str, file: str) -> tuple[tuple[TypeDef, ...], tuple[str, ...]]:
    types: dict[tuple[Category, str], TypeDef] = {}
    signatures: dict[tuple[Category, str], dict[tuple[Role, ...], None]] = {}
    overlap_rules = []
    above: list[tuple[_Line, str, list[str]]] = []
    for line in _expanded(_lines(content, file)):
        terms, arguments = _split(line.text)
        if terms in _OVERLAP_RULES:
            overlap_rules.append(f"{terms}\t{', '.join(arguments)}")
            continue
        while above and (above[-1][0].indent >= line.indent or above[-1][0].section != line.section):
            above.pop()
        _, parent, inherited = above[-1] if above else (line, "", [])
        if "<INHERIT>" in arguments:
            at = arguments.index("<INHERIT>")
            arguments[at:] = [*inherited, *(other for other in arguments[at:] if other != "<INHERIT>")]
        type_def = _type_def(line, terms, arguments)
        above.append((line, type_def.name, arguments))
        if len(above) > limits.NESTING:
            raise UserError(f"{line.where}: types nest more than {limits.NESTING} deep, which is the limit.")
        key = (type_def.category, type_def.name)
        known = types.setdefault(key, replace(type_def, parent=parent if parent != type_def.name else ""))
        if type_def.values != known.values or type_def.abstract < known.abstract:
            values = tuple(dict.fromkeys(known.values + type_def.values))
            types[key] = replace(known, values=values, abstract=known.abstract and type_def.abstract)
        signatures.setdefault(key, {}).update(dict.fromkeys(type_def.signatures))
    return tuple(replace(t, signatures=tuple(signatures[key])) for key, t in types.items()), tuple(
        overlap_rules
    )


def _split(text: str) -> tuple[str, list[str]]:
    """A line's name, perhaps with other names after bars, and its arguments."""
    head, _, rest = text.partition("\t")
    # Old files have names with spaces, which only a tab ends.
    if re.search("[:<]", head.partition(" ")[2]):
        head, rest = text.split(None, 1)
    return head.strip(), [argument.strip() for argument in rest.split(",") if argument.strip()]


def _type_def(line: _Line, terms: str, arguments: list[str]) -> TypeDef:
    name = "_".join(terms.partition("|")[0].lstrip("!").split())
    if not name:
        raise UserError(f"{line.where}: a type needs a name.")
    category, abstract = _CATEGORIES[line.section], terms.startswith("!")
    roles: dict[str, Role] = {}
    settings: dict[str, str] = {}
    for argument in arguments:
        key, _, value = map(str.strip, argument.partition(":"))
        if key in _BUILT_IN:
            settings[key] = value
        elif category is not Category.ENTITY:
            role = _role(key, value, line)
            if roles.setdefault(role.name, role) != role:
                raise UserError(f"{line.where}: {name} has the role {role.name} twice. Keep one.")
    values: tuple[str, ...] = ()
    if category is Category.ATTRIBUTE:
        values = roles["Value"].targets if "Value" in roles else ()
        roles = {"Arg": Role("Arg", roles["Arg"].targets if "Arg" in roles else (ANY,))}
    elif category is Category.RELATION:
        if name == "Equiv" or {"symmetric", "transitive"} <= set(settings.get("<REL-TYPE>", "").split("-")):
            category = Category.EQUIVALENCE
        if abstract and len(roles) != 2:
            roles = {}
        elif len(roles) != 2:
            example = f"{name} Arg1:Microbe, Arg2:Habitat"
            raise UserError(f"{line.where}: a relation needs two arguments, as in '{example}'.")
    has_signature = roles or (category is Category.EVENT and not abstract)
    signatures = (tuple(roles.values()),) if has_signature else ()
    return TypeDef(name, category, signatures, abstract=abstract, values=values)


def _role(key: str, value: str, line: _Line) -> Role:
    parts = _ROLE.fullmatch(key)
    targets = tuple(dict.fromkeys(filter(None, map(str.strip, value.split("|")))))
    # A second role inside the first one's types is a forgotten comma.
    if not parts or not targets or (key != "Value" and any(len(name.split()) > 1 for name in targets)):
        raise UserError(
            f"{line.where}: {f'{key}:{value}'[:80]!r} is no argument. Write each as Role:Type or "
            "Role?:Type|Other, with commas between them."
        )
    if parts[3] is None:
        return Role(parts[1], targets, *_COUNTS[parts[2]])
    least, most = int(parts[3]), int(parts[4] or parts[3])
    if least > most or not most:
        raise UserError(f"{line.where}: {key} allows no number of arguments. Write {{2}} or {{1-3}}.")
    return Role(parts[1], targets, least, most)
