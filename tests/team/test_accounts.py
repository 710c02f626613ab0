import re
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db.models import F
from django.test import Client
from django.utils import timezone

from annotator.corpora.access import role_in
from annotator.corpora.models import Role
from annotator.team.models import Invitation, SignInAttempt, Token
from annotator.team.throttle import PER_ACCOUNT, PER_ADDRESS, WINDOW

PASSWORD, OTHER_PASSWORD = "moss on the north side", "lichen on the south side"
SIGN_UP = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def ada(django_user_model):
    return django_user_model.objects.create_user("ada", password=PASSWORD)


def sign_in(name="ada", password=PASSWORD, browser=None, **headers):
    return (browser or Client()).post("/login/", {"username": name, "password": password}, **headers)


def secret_on(response):
    return re.search(r'id="secret" value="([^"]+)"', response.text)[1]


def guess(times, name="ada", **options):
    return [sign_in(name, "wrong", **options).status_code for _ in range(times)]


@pytest.mark.parametrize("name", ["ada", "nobody"])
def test_guessing_is_stopped_whether_or_not_the_account_exists(ada, name):
    assert guess(PER_ACCOUNT + 1, name) == [200] * PER_ACCOUNT + [429]
    refused = sign_in(name, REMOTE_ADDR="192.0.2.7")
    assert refused.status_code == 429
    assert "Try again in 15 min" in refused.text
    assert 890 < int(refused["Retry-After"]) <= 900


def test_the_lock_ends_by_itself_however_often_it_is_tried(ada):
    guess(PER_ACCOUNT)
    SignInAttempt.objects.update(made_at=F("made_at") - WINDOW + timedelta(seconds=30))
    assert set(guess(PER_ACCOUNT)) == {429}
    SignInAttempt.objects.update(made_at=F("made_at") - timedelta(seconds=31))
    assert sign_in().status_code == 302


def test_signing_in_or_a_new_password_clears_the_count(ada):
    guess(PER_ACCOUNT - 1)
    assert sign_in().status_code == 302
    assert guess(PER_ACCOUNT + 1)[-2:] == [200, 429]
    ada.set_password(OTHER_PASSWORD)
    ada.save()
    assert sign_in(password=OTHER_PASSWORD).status_code == 302


def test_guessing_cannot_lock_out_a_known_browser_nor_use_one_on_another_account(ada, django_user_model):
    own, other = Client(), Client()
    django_user_model.objects.create_user("ben", password=PASSWORD)
    sign_in(browser=own)
    sign_in("ben", browser=other)
    own.post("/logout/")
    guess(PER_ACCOUNT)
    assert sign_in(browser=other).status_code == 429
    assert sign_in(browser=own).status_code == 302
    assert guess(PER_ACCOUNT + 1, browser=own)[-2:] == [200, 429]


@pytest.mark.parametrize(("public_url", "for_a_neighbour"), [("https://annotope.example", 302), ("", 429)])
def test_behind_a_proxy_each_client_has_its_own_count(ada, settings, public_url, for_a_neighbour):
    settings.PUBLIC_URL = public_url
    for n in range(PER_ADDRESS):
        guess(1, f"name{n}", HTTP_X_FORWARDED_FOR=f"198.51.100.{n}, 2001:db8::{n + 1}")
    assert sign_in(HTTP_X_FORWARDED_FOR="2001:db8::ffff").status_code == 429
    assert sign_in(HTTP_X_FORWARDED_FOR="192.0.2.8").status_code == for_a_neighbour


def test_an_invitation_makes_one_account_with_its_role(corpus, people, django_user_model):
    link = secret_on(people.manager.page.post(f"/corpora/{corpus.pk}/team/invite/", {"role": Role.VIEWER}))
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))
    browser = Client()
    assert "manager has invited you as a viewer" in browser.get(link).text
    assert "too short" in browser.post(link, SIGN_UP | {"password1": "x", "password2": "x"}).text
    assert browser.post(link, SIGN_UP, follow=True).request["PATH_INFO"] == corpus.get_absolute_url()
    newcomer = django_user_model.objects.get(username="newcomer")
    assert (role_in(newcomer, corpus.pk), newcomer.is_superuser) == (Role.VIEWER, False)
    assert sign_in("newcomer").status_code == 302
    assert Client().post(link, SIGN_UP | {"username": "second"}).status_code == 404


@pytest.mark.parametrize(("name", "role"), [("outsider", Role.CURATOR), ("manager", Role.MANAGER)])
def test_an_invitation_adds_an_account_and_lowers_no_role(corpus, people, name, role):
    person = getattr(people, name)
    person.page.post(people.manager.post(f"corpora/{corpus.pk}/invitations/", {}, 201)["link"])
    assert role_in(person.user, corpus.pk) == role


@pytest.mark.parametrize("cause", ["expired", "withdrawn", "demoted", "deactivated", "deleted"])
def test_an_invitation_lapses(corpus, people, cause):
    made = people.manager.post(f"corpora/{corpus.pk}/invitations/", {"role": "manager"}, 201)
    assert Client().get(made["link"]).status_code == 200
    call, manager = people.administrator.call, people.manager.user.pk
    {
        "expired": lambda: Invitation.objects.update(expires_at=timezone.now()),
        "withdrawn": lambda: call("delete", f"invitations/{made['id']}/", status=204),
        "demoted": lambda: call("put", f"corpora/{corpus.pk}/members/{manager}/", {"role": "curator"}),
        "deactivated": lambda: call("patch", f"users/{manager}/", {"is_active": False}),
        "deleted": lambda: call("delete", f"corpora/{corpus.pk}/?name=microbes", status=204),
    }[cause]()
    assert Client().post(made["link"], SIGN_UP).status_code == 404


def test_links_carry_the_public_address(people, settings):
    settings.PUBLIC_URL = "https://annotope.example"
    assert people.administrator.post("invitations/", {}, 201)["link"].startswith("https://annotope.example/")


def test_a_reset_link_works_once_and_ends_sessions_and_tokens(people):
    curator = people.curator
    curator.post("tokens/", {"name": "old"}, 201)
    link = secret_on(people.administrator.page.post(f"/people/{curator.user.pk}/reset/"))
    browser = Client()
    form = browser.get(link).url
    browser.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert browser.get("/api/me/").json()["username"] == "curator"
    assert sign_in("curator").status_code == 302
    curator.get("me/", 401)
    assert not Token.objects.exists()
    assert "no longer valid" in Client().get(link, follow=True).text


def test_changing_a_password_needs_the_old_one_and_signs_out_other_browsers(ada):
    here, there = Client(), Client()
    sign_in(browser=here)
    sign_in(browser=there)
    new = {"new_password1": OTHER_PASSWORD, "new_password2": OTHER_PASSWORD}
    assert "incorrectly" in here.post("/account/password/", new | {"old_password": "wrong"}).text
    here.post("/account/password/", new | {"old_password": PASSWORD})
    assert [browser.get("/account/").status_code for browser in (here, there)] == [200, 302]
    assert sign_in(password=OTHER_PASSWORD).status_code == 302


def test_tokens_are_stored_hashed_and_end_when_revoked_or_expired(corpus, people):
    page = people.manager.page
    secrets = [secret_on(page.post("/account/tokens/", {"name": name, "days": 30})) for name in "abc"]
    assert not any(
        secret[-20:] in str(list(Token.objects.values())) + page.get("/account/").text for secret in secrets
    )
    page.post(f"/account/tokens/{Token.objects.get(name='b').pk}/revoke/")
    Token.objects.filter(name="c").update(expires_at=timezone.now())
    scripts = [Client(enforce_csrf_checks=True, HTTP_AUTHORIZATION=f"Bearer {secret}") for secret in secrets]
    answers = [script.patch(f"/api/corpora/{corpus.pk}/", {}, "application/json") for script in scripts]
    assert [answer.status_code for answer in answers] == [200, 401, 401]
    assert Token.objects.get(name="a").last_used_at
    assert scripts[0].post("/api/tokens/", {"name": "more"}, "application/json").status_code == 403
    assert scripts[0].get("/account/").status_code == 302
    people.curator.call("delete", f"tokens/{Token.objects.get(name='a').pk}/", status=404)


def test_a_read_only_token_cannot_write(corpus, people):
    secret = people.manager.post("tokens/", {"name": "reports", "read_only": True}, 201)["secret"]
    script, path = Client(HTTP_AUTHORIZATION=f"Bearer {secret}"), f"/api/corpora/{corpus.pk}/"
    assert script.get(path).status_code == 200
    assert script.delete(f"{path}?name=microbes").json()["error"]["message"] == "This token can only read."


def test_a_deactivated_account_is_shut_out_and_its_work_is_freed(corpus, people):
    people.manager.post(f"corpora/{corpus.pk}/assignments/", {"people": ["curator"]}, 201)
    people.administrator.page.post(f"/people/{people.curator.user.pk}/", {"is_active": "false"})
    people.curator.get("me/", 401)
    assert not corpus.assignments.exists()


def test_a_session_ends_when_it_expires_or_is_deleted(people):
    Session.objects.filter(pk=people.curator.page.session.session_key).update(expire_date=timezone.now())
    Session.objects.filter(pk=people.viewer.page.session.session_key).delete()
    people.curator.get("me/", 401)
    people.viewer.get("me/", 401)
    assert people.manager.get("me/")["username"] == "manager"


def test_nobody_can_lock_themselves_out(corpus, people):
    administrator, manager = people.administrator, people.manager
    assert "lock yourself out" in administrator.refused(
        "patch", f"users/{administrator.user.pk}/", {"is_administrator": False}
    )
    own = f"corpora/{corpus.pk}/members/{manager.user.pk}/"
    assert "only manager" in manager.refused("delete", own)
    manager.post(f"corpora/{corpus.pk}/members/", {"username": "Outsider", "role": "manager"}, 201)
    manager.call("delete", own, status=204)
    manager.get(f"corpora/{corpus.pk}/", 404)
