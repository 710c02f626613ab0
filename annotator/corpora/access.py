"""Fetching and authorising in one step. What someone may not see does not exist for them."""

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404

from annotator.corpora.models import Corpus, Document, Membership, Role
from annotator.prepared import prepared_first

Visitor = User | AnonymousUser


def visible_corpora(user: Visitor) -> QuerySet[Corpus]:
    return (
        Corpus.objects.all() if user.is_superuser else Corpus.objects.filter(memberships__user=user.pk or 0)
    )


@prepared_first
def _membership(user_id: int, corpus_id: int) -> QuerySet[Membership]:
    return Membership.objects.filter(corpus=corpus_id, user=user_id)


@prepared_first
def _corpus(corpus_id: int) -> QuerySet[Corpus]:
    return Corpus.objects.filter(pk=corpus_id)


@prepared_first
def _document(document_id: int) -> QuerySet[Document]:
    return Document.objects.filter(pk=document_id)


def role_in(user: Visitor, corpus_id: int) -> Role | None:
    if user.is_superuser:
        return Role.MANAGER
    membership = _membership(user.pk or 0, corpus_id)
    return Role(membership.role) if membership else None


def has_role(user: Visitor, corpus_id: int, least: Role) -> bool:
    return (role_in(user, corpus_id) or 0) >= least


def require(user: Visitor, corpus_id: int, least: Role) -> None:
    role = role_in(user, corpus_id)
    if role is None:
        raise Http404
    if role < least:
        raise PermissionDenied(f"This needs the {least.label.lower()} role in the corpus.")


def require_administrator(user: Visitor) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only an administrator can do this.")


def corpus_for(user: Visitor, corpus_id: int, least: Role = Role.VIEWER) -> Corpus:
    require(user, corpus_id, least)
    if (corpus := _corpus(corpus_id)) is None:
        raise Http404
    return corpus


def document_for(user: Visitor, document_id: int, least: Role = Role.VIEWER) -> Document:
    if (document := _document(document_id)) is None:
        raise Http404
    document.corpus = corpus_for(user, document.corpus_id, least)
    return document
