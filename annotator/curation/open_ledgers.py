"""Reading a ledger that is being worked on, and so is read again for every edit."""

from functools import lru_cache

import orjson

from annotator.curation import store
from annotator.curation.models import AnnotationSet
from mlcore.graph.items import Graph, Item
from mlcore.graph.ledger import Ledger


# Keyed by the row's own text, so it can never be out of date. The size is about ten full papers.
@lru_cache(maxsize=50_000)
def _item(text: str) -> Item:
    return Item.from_json(orjson.loads(text))


def open_ledger(annotation_set: AnnotationSet) -> Ledger:
    items = Graph.of(_item(text) for _, text in store.item_texts(annotation_set.pk))
    return store.load(annotation_set, items)
