"""A curator who knows the gold annotations, and the keys and clicks that the editor asks of them.

One action is one key, click or drag. docs/benchmarks/curation.md lists what each operation takes.
"""

from collections import Counter
from collections.abc import Mapping
from math import log1p
from uuid import uuid4

from mlcore.engine import confident
from mlcore.errors import UserError
from mlcore.graph.edits import Draft
from mlcore.graph.fingerprints import fingerprints
from mlcore.graph.items import Graph, Item, Kind, Layer, Range, base_role, quoted_text
from mlcore.graph.schema import Category, Schema
from mlcore.graph.suggestions import suggestions
from mlcore.text.words import word_ranges

LISTED_TYPES = 9
TYPED_SEARCH = 4
"""Three letters and Enter, for a type that the picker does not list under a digit."""


class Curator:
    """Works on one document. Every method operates on a draft of the product's write path."""

    def __init__(self, text: str, gold: Graph, schema: Schema, usage: Mapping[str, int]) -> None:
        self.text, self.schema, self.usage = text, schema, usage
        self.gold = Graph.of(item for item in gold.in_order() if not item.is_layout)
        self.marks = fingerprints(self.gold, schema)
        self.wanted = set(self.marks.values())
        self.thresholds: Mapping[Layer, float] = {}
        self.actions: Counter[str] = Counter()
        self.accepted_singly = 0
        """The presses of A that would take the place of all those of Shift+A."""
        self._entities = self.gold.entities()

    def copy_gold(self, draft: Draft, passage: Range) -> None:
        """The outcome alone, for when actions are not being counted."""
        self._add_missing(draft, passage, is_counted=False)
        draft.review(*passage, sorted(self.schema.layers))

    def settle_entities(self, draft: Draft, sentence: Range) -> None:
        """First, because the models then suggest links for the entities that they had missed."""
        shown, known, marks = self._view(draft)
        present = {marks[key] for key in (*shown, *draft.after.items)}
        missing = [s for s in self._entities if _starts_in(s, sentence) and self.marks[s.key] not in present]
        for span in known.entities():
            if span.key in shown and _starts_in(span, sentence) and marks[span.key] not in self.wanted:
                self._fix_or_reject(draft, span, missing)
        for span in missing:
            if self.marks[span.key] not in self._confirmed(draft):
                self._count("add", 1 + self._pick_type(draft, span) + 2 * (len(span.fragments) - 1))
                draft.put(span._replace(key=uuid4().hex, form=""))
                self._confirm_other_occurrences(draft, span)

    def settle_links(self, draft: Draft, sentence: Range) -> None:
        while self._fix_one_wrong_link(draft, sentence):
            pass
        shown, known, _ = self._view(draft)
        if right := [key for key in shown if _touches(known, key, sentence)]:
            self._count("accept", 1)
            needed = {reference for key in right for reference in known[key].references}
            self.accepted_singly += len(set(right) - needed)
            draft.accept(right, bulk=True)
        self._add_missing(draft, sentence, is_counted=True)
        self._count("review", 1)
        draft.review(*sentence, sorted(self.schema.layers))

    def _count(self, kind: str, actions: int) -> None:
        self.actions[kind] += actions

    def _confirmed(self, draft: Draft) -> dict[str, str]:
        return {mark: key for key, mark in fingerprints(draft.after.items, self.schema).items()}

    def _view(self, draft: Draft) -> tuple[list[str], Graph, dict[str, str]]:
        """The suggestions on show; those and the confirmed items as one graph; and its fingerprints."""
        offered = suggestions(draft.proposals, draft.after, self.text, self.schema)
        known = confident(Graph(draft.after.items | offered), self.thresholds)
        return [key for key in known if key in offered], known, fingerprints(known, self.schema)

    def _fix_or_reject(self, draft: Draft, span: Item, missing: list[Item]) -> None:
        """A correction, unlike a rejection, keeps the links that were suggested for the span."""
        confirmed = self._confirmed(draft)
        fixes = [
            (
                1
                + self._moves(span, target)
                + (1 + self._pick_type(draft, target)) * (target.type != span.type),
                at,
            )
            for at, target in enumerate(missing)
            if self.marks[target.key] not in confirmed
            and span.overlaps(target)
            and (target.type == span.type or target.fragments == span.fragments)
        ]
        if fixes:
            cost, at = min(fixes)
            self._count("correct", cost)
            draft.put(span._replace(type=missing[at].type, fragments=missing[at].fragments))
            self._confirm_other_occurrences(draft, missing[at])
        else:
            self._count("reject", 1)
            draft.reject([span.key])

    def _moves(self, span: Item, target: Item) -> int:
        """A bracket for each word; or B and a drag, and F and a drag for each further fragment."""
        if span.fragments == target.fragments:
            return 0
        afresh = 2 * len(target.fragments)
        if len(span.fragments) > 1 or len(target.fragments) > 1:
            return afresh
        edges = zip(span.fragments[0], target.fragments[0], strict=True)
        return min(afresh, sum(len(word_ranges(self.text, *sorted(edge))) for edge in edges))

    def _confirm_other_occurrences(self, draft: Draft, span: Item) -> None:
        """The O key, where every occurrence that it would annotate is right."""
        if len(span.fragments) > 1:
            return
        words, taken = self.text[slice(*span.fragments[0])], {s.fragments for s in draft.after.items.values()}
        ranges = word_ranges(self.text)
        ends = {end for _, end in ranges}
        places = [
            ((start, start + len(words)),)
            for start, _ in ranges
            if self.text.startswith(words, start) and start + len(words) in ends
        ]
        places = [place for place in places if place not in taken]
        right = {entity.fragments for entity in self._entities if entity.type == span.type}
        if places and right.issuperset(places):
            self._count("add", 1)
            for place in places:
                draft.put(Item(uuid4().hex, Kind.SPAN, span.type, place))

    def _pick_type(self, draft: Draft, span: Item) -> int:
        """The picker lists types by the evidence of static/js/editor/commands/type-options.js."""
        types = self.schema.of_category(Category.ENTITY) + self.schema.of_category(Category.EVENT)
        if len(types) <= LISTED_TYPES:
            return 1
        words = quoted_text(span, self.text).lower()
        evidence: dict[str, float] = {}
        uses: dict[str, float] = {}
        for other in (*draft.after.items.of_kind(Kind.SPAN), *draft.proposals.graph.of_kind(Kind.SPAN)):
            trust = 1 if other.score is None else 0.2 + 0.7 * other.score
            theirs, is_here = quoted_text(other, self.text).lower(), other.score and other.overlaps(span)
            likeness = (
                100
                if theirs == words
                else 40
                if is_here
                else 30 * (theirs.split()[-1:] == words.split()[-1:])
            )
            evidence[other.type] = max(evidence.get(other.type, 0), trust * likeness)
            uses[other.type] = uses.get(other.type, 0) + trust

        def likelihood(name: str) -> float:
            named = (12 + len(name) / 2) * (len(name) > 2 and name.lower() in words.replace(" ", ""))
            return evidence.get(name, 0) + named + log1p(uses.get(name, 0)) + log1p(self.usage.get(name, 0))

        ahead = sum(likelihood(other.name) > likelihood(span.type) for other in types)
        return 1 if ahead < LISTED_TYPES else TYPED_SEARCH

    def _fix_one_wrong_link(self, draft: Draft, sentence: Range) -> bool:
        """Inner events come first, since putting one right may put right those that use it."""
        shown, known, marks = self._view(draft)
        for key in shown:
            item = known[key]
            if marks[key] in self.wanted or not _touches(known, key, sentence):
                continue
            if item.kind is Kind.EVENT and self._correct_arguments(draft, item, known, marks):
                return True
            self._count("reject", 1)
            draft.reject([key])
            return True
        return False

    def _correct_arguments(self, draft: Draft, event: Item, known: Graph, marks: dict[str, str]) -> bool:
        key_of = {mark: key for key, mark in marks.items() if mark in self.wanted}
        have = {(base_role(role), marks[key]) for role, key in event.args}
        fixes = []
        for target in self.gold.of_kind(Kind.EVENT):
            if self.marks[target.key] in key_of or not all(
                self.marks[k] in key_of for k in target.references
            ):
                continue
            if self.marks.get(target.target) == marks.get(event.target):
                need = {(base_role(role), self.marks[key]): key for role, key in target.args}
                drags = sum(self._link(target.key, need[arg]) for arg in need.keys() - have)
                fixes.append((bool(have - need.keys()) + len(have - need.keys()) + drags, target.key))
        if not fixes:
            return False
        cost, key = min(fixes)
        try:
            draft.put(
                self.gold[key].repointed(lambda k: key_of[self.marks[k]])._replace(key=event.key, form="")
            )
        except UserError:
            return False
        self._count("correct", cost)
        return True

    def _link(self, source: str, target: str) -> int:
        """A drag from label to label, and a digit where the schema leaves a choice."""
        one, other = self.gold[source].type, self.gold[target].type
        ways = sum(
            len(list(self.schema.relations_between(a, b))) + len(self.schema.roles_between(a, b))
            for a, b in ((one, other), (other, one))
        )
        return 1 + (ways > 1)

    def _add_missing(self, draft: Draft, stretch: Range, is_counted: bool) -> None:
        """All that this stretch completes, links to passages that were reviewed earlier included."""
        confirmed = self._confirmed(draft)
        reviewed = [stretch, *(review[:2] for review in draft.after.reviews.values())]
        triggers = self.gold.trigger_keys()
        reachable: set[str] = set()
        for item in self.gold.values():
            is_read = not item.fragments or any(_starts_in(item, each) for each in reviewed)
            if self.marks[item.key] in confirmed or (is_read and reachable.issuperset(item.references)):
                reachable.add(item.key)
        for item in self.gold.in_order(key for key in self.gold if key in reachable and key not in triggers):
            if self.marks[item.key] in confirmed:
                continue
            new = item.repointed(lambda key: confirmed[self.marks[key]])._replace(key=uuid4().hex, form="")
            if is_counted:
                self._count("add", self._cost_by_hand(draft, item, new))
            draft.put(new)
            confirmed[self.marks[item.key]] = new.key

    def _cost_by_hand(self, draft: Draft, item: Item, new: Item) -> int:
        if item.kind is Kind.SPAN:
            return 1 + self._pick_type(draft, item) + 2 * (len(item.fragments) - 1)
        if item.kind is Kind.EVENT:
            siblings = [
                e for e in draft.after.items.of_kind(Kind.EVENT) if new.target and e.target == new.target
            ]
            drags = [self._link(item.key, key) for _, key in item.args]
            # A drag into a role that is full makes a copy of the event. Otherwise, a click and D start one.
            if any(len(e.args) == len(new.args) and len(set(new.args) - set(e.args)) == 1 for e in siblings):
                return max(drags)
            return 2 * bool(siblings) + sum(drags)
        if item.kind is Kind.RELATION:
            return self._link(*item.references)
        return 3 * max(len(item.args) - 1, 1)


def _starts_in(span: Item, stretch: Range) -> bool:
    return stretch[0] <= min(span.fragments)[0] < stretch[1]


def _touches(graph: Graph, key: str, sentence: Range) -> bool:
    """Whether the editor lists it with this sentence."""
    ends = (graph.anchor(end) for end in graph[key].references or [key])
    return any(end.fragments and _starts_in(end, sentence) for end in ends)
