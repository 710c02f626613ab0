def test_a_slip_is_disputed_until_it_is_put_right_or_dismissed(corpus, live, people, wipe, run_jobs):
    path = f"corpora/{corpus.pk}/disputes/"
    document = corpus.documents.get(name="reviewed/listeria-cheese")
    start = document.text.index("Listeria monocytogenes")
    (span,) = (
        s for s in people.curator.open(document)["items"] if s.get("fragments") == [[start, start + 22]]
    )
    people.curator.edit(document, {"op": "delete", "key": span["key"], "before": span})
    # What a curator has deleted is a decision, and is never disputed.
    document.sets.get().rejections.all().delete()

    def disputed():
        return [
            each
            for each in people.viewer.get(path)
            if (each["document"], each["start"]) == (document.pk, start)
        ]

    def search():
        people.manager.post(path, {}, 202)
        run_jobs()

    search()
    (found,) = disputed()
    assert "Listeria monocytogenes" in found["proposed"]
    link = f'href="/documents/{document.pk}/#at={start}-{start + 22}"'
    assert link in people.viewer.page.get(f"/corpora/{corpus.pk}/models/").text
    people.curator.call("delete", f"{path}{found['id']}/", status=204)
    search()
    assert disputed() == []
    corpus.disputes.update(dismissed=False)
    people.curator.mark(document, "again", "Microorganism", "Listeria monocytogenes")
    assert disputed() == []


def test_the_page_shows_versions_scores_and_what_became_of_suggestions(corpus, live, train, people):
    curator, document = people.curator, corpus.documents.get(name="to-review/listeria-salmon")
    offer = curator.open(document)["offer"]
    *taken, refused = [item["key"] for item in offer["items"] if item["kind"] == "span"][:4]
    decisions = ({"op": "accept", "keys": taken}, {"op": "reject", "keys": [refused]})
    curator.edit(document, *decisions, prediction=offer["prediction"])
    train()
    page = people.manager.page.get(f"/corpora/{corpus.pk}/models/").text
    for shown in ("Roll back to v1", "Learning curve", "pipeline v2: F1 by type", "pipeline v1 (4)", "75%"):
        assert shown in page
    assert "Roll back" not in people.viewer.page.get(f"/corpora/{corpus.pk}/models/").text


def test_the_settings_page_saves_the_policy_and_names_a_bad_value(corpus, people):
    path, policy = f"/corpora/{corpus.pk}/models/settings/", f"corpora/{corpus.pk}/policy/"
    form = {f"policy-{name}": value for name, value in people.viewer.get(policy).items()} | {"form": "policy"}
    assert (
        "less than or equal to 50"
        in people.manager.page.post(path, form | {"policy-unassisted_percent": 80}).text
    )
    people.manager.page.post(path, form | {"policy-order": "random"})
    assert people.viewer.get(policy)["order"] == "random"


def test_a_run_is_watched_with_its_loss_and_cancelled(corpus, people):
    panel = f"/corpora/{corpus.pk}/training/"
    people.manager.page.post(panel, {"engine": "joint"})
    corpus.jobs.filter(kind="train").update(state="running", losses=[[0.1, 3.0], [0.2, 2.0]])
    assert "Training loss" in people.viewer.page.get(panel).text
    people.manager.page.post(f"/corpora/{corpus.pk}/jobs/{corpus.jobs.get(kind='train').pk}/")
    assert "Cancelled." in people.viewer.page.get(panel).text


def test_the_admin_retrains_with_the_options_of_the_live_model(corpus, people, train):
    train(settings={"scheme": "IO"})
    people.administrator.page.post(
        "/admin/corpora/corpus/", {"action": "train_pipeline", "_selected_action": corpus.pk}
    )
    assert corpus.jobs.get(kind="train", state="queued").params["options"] == {"settings": {"scheme": "IO"}}
