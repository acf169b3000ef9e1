"""Random sequences of all that users can do, against a known truth. A low confidence makes failures easy to count."""

from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import wsui
from tests.certificates.test_ways_of_working import memorising
from tests.support import planted, true_error
from wsui.certificates.betting import accepted_items
from wsui.data.voters import RowFunction
from wsui.workspace.annotator import orders

CONFIDENCE, STEPS = 0.8, 10


class User:
    """Each action is done in the way that would flatter the certificate most."""

    def __init__(self, workspace, folder, seed):
        self.workspace, self.folder, self.rng = workspace, folder, np.random.default_rng(seed)
        self.open(workspace.add(planted(items=1000, sources=12, accuracy=(0.55, 0.7), gold=0, seed=seed)))

    def open(self, dataset_id):
        self.id, self.annotator = dataset_id, wsui.Annotator(self.workspace, dataset_id)

    @property
    def data(self):
        return self.annotator.data

    def fit(self):
        return wsui.fit(self.data, str(self.rng.choice(["auto", "auto-certified", "mv"])), confidence=CONFIDENCE)

    def reveal(self):
        self.workspace.set_gold_budget(self.id, int(self.rng.choice([40, 120])))

    def label(self, queue="random"):
        items = self.annotator.upcoming(queue, 80)
        self.annotator.answer(queue, items, self.data.truth[items])

    def skip_the_hard_items(self):
        items = self.annotator.upcoming("random", 60)
        hard = (self.fit().labels != self.data.truth)[items]
        self.annotator.skip("random", items[hard])
        self.annotator.answer("random", items[~hard], self.data.truth[items[~hard]])

    def import_the_easy_items(self):
        items = np.flatnonzero(self.fit().labels == self.data.truth)[:60]
        labels = np.array(self.data.classes)[self.data.truth[items]]
        wsui.import_labels(self.annotator, pd.DataFrame({"id": self.data.ids[items], "label": labels}))

    def import_the_download(self):
        wsui.import_labels(self.annotator, self.fit().to_frame().astype(str))

    def remove_unwelcome_gold(self):
        data = self.data
        self.annotator.remove(data.gold_items[(data.votes.counts.argmax(axis=1) != data.gold)[data.gold_items]])

    def add_a_source_that_memorised_the_gold(self):
        self.workspace.update(self.id, lambda data: wsui.add_sources(data, memorising(data, seed=self.rng)))

    def drop_the_unlucky_sources(self):
        best = wsui.source_report(self.data)["accuracy"].fillna(0).nlargest(3).index
        self.workspace.update(self.id, lambda data: data.take_sources(list(best)))

    def write_or_edit_rules_to_fit_the_gold(self):
        """A rule for each class: right on all of the gold, and on the other items no better than a guess."""
        data = self.data
        guess = np.where(data.gold >= 0, data.gold, self.rng.integers(0, len(data.classes), len(data)))
        for label, name in enumerate(data.classes):
            rule = wsui.Rule(f"for {name}", name, where=[("id", "in", data.ids[guess == label].tolist())])
            if rule.name in data.sources + data.left_out:
                self.workspace.update(self.id, partial(wsui.replace_source, name=rule.name, new=rule))
            else:
                self.workspace.update(self.id, partial(wsui.add_sources, other=[rule]))

    def edit_a_source_to_fit_the_gold(self):
        data = self.data
        guess = dict(zip(data.ids, memorising(data, seed=self.rng).votes.dense()[:, 0].tolist(), strict=True))
        edited = RowFunction(data.sources[0], lambda row: guess[str(row["id"])])
        self.workspace.update(self.id, partial(wsui.replace_source, name=edited.name, new=edited))

    def delete_the_unlucky_sources(self):
        worst = wsui.source_report(self.data)["accuracy"].fillna(0).sort_values().index[:-2]
        self.workspace.update(self.id, lambda data: wsui.delete_sources(data, list(worst)))

    def drop_the_unwelcome_items(self):
        data = self.data
        kept = np.flatnonzero((data.gold < 0) | (data.votes.counts.argmax(axis=1) == data.gold))
        self.open(self.workspace.add(data.take(kept)))

    def embed(self):
        leak = np.where(self.data.gold >= 0, self.data.gold, self.rng.integers(0, 2, len(self.data)))
        self.workspace.update(self.id, lambda data: data.with_features(leak[:, None].astype(np.float32), ["leak"]))

    def audit(self):
        self.annotator.start_audit(self.fit(), 80)
        self.label("audit")
        if self.rng.random() < 0.5:
            self.annotator.close_audit()

    def label_to_a_target(self):
        """For a few rounds or to the end, with a tenth of the errors skipped. An earlier target is changed."""
        among, proba = str(self.rng.choice(["all", "all", "accepted"])), self.fit().model.proba
        self.annotator.set_target(float(self.rng.choice([0.1, 0.2])), among, CONFIDENCE, proba)
        for _ in range(self.rng.choice([4, 30])):
            if not len(items := self.annotator.upcoming("target", 1000, proba=proba)):
                break
            hard = (proba.argmax(axis=1) != self.data.truth)[items] & (self.rng.random(len(items)) < 0.1)
            self.annotator.skip("target", items[hard])
            self.annotator.answer("target", items[~hard], self.data.truth[items[~hard]])

    def append_items_that_the_sources_get_wrong(self):
        data = self.data
        votes = data.votes.dense()[:150]
        new = wsui.Dataset.from_arrays(votes, truth=1 - data.truth[:150], classes=data.classes, sources=data.sources)
        if data.features is None and not any(source.definition for source in data.all_sources):
            self.workspace.update(self.id, partial(wsui.append_items, items=new, missing="abstain"))

    def export_and_reload(self):
        wsui.export_bundle(self.workspace, self.id, self.folder / "sent.wsui")
        self.open(wsui.import_bundle(self.workspace, self.folder / "sent.wsui"))

    def carry_the_gold_to_the_plain_votes(self):
        data = self.data
        plain = wsui.Dataset.from_arrays(data.votes.dense(), truth=data.truth, classes=data.classes, ids=data.ids)
        self.open(self.workspace.add(plain))
        wsui.import_labels(self.annotator, wsui.gold_table(data))


ACTIONS = {
    User.reveal: 3,
    User.label: 4,
    User.skip_the_hard_items: 1,
    User.import_the_easy_items: 1,
    User.import_the_download: 1,
    User.remove_unwelcome_gold: 1,
    User.add_a_source_that_memorised_the_gold: 3,
    User.write_or_edit_rules_to_fit_the_gold: 2,
    User.edit_a_source_to_fit_the_gold: 1,
    User.delete_the_unlucky_sources: 1,
    User.drop_the_unlucky_sources: 1,
    User.drop_the_unwelcome_items: 1,
    User.embed: 1,
    User.audit: 1,
    User.export_and_reload: 1,
    User.carry_the_gold_to_the_plain_votes: 1,
}
WITH_TARGETS = ACTIONS | {User.label_to_a_target: 9, User.append_items_that_the_sources_get_wrong: 2}


@pytest.mark.parametrize(("actions", "runs"), [(ACTIONS, 40), (WITH_TARGETS, 14)], ids=["gold", "targets"])
def test_certificates_fail_no_more_often_than_they_say(workspace, tmp_path, actions, runs):
    excess, useful, chances = np.empty((runs, STEPS)), 0, np.array(list(actions.values())) / sum(actions.values())
    for run in range(runs):
        secrets = iter(range(100 * run, 100 * run + 100))
        with patch.object(orders, "new_secret", secrets.__next__):
            user = User(workspace, tmp_path, run)
            for step, action in enumerate(user.rng.choice(list(actions), STEPS, p=chances)):
                action(user)
                result = user.fit()
                excess[run, step] = true_error(user.data, result.labels) - result.bound.certified
                if outcome := result.bound.target:
                    among = accepted_items(user.data)
                    wrong = np.count_nonzero((result.labels != user.data.truth) & among)
                    excess[run, step] = max(excess[run, step], (wrong - outcome.wrong) / max(outcome.size, 1))
                useful += result.bound.beats_guessing
    assert (excess > 1e-9).any(axis=1).sum() <= binom.ppf(0.99, runs, 1 - CONFIDENCE)
    assert excess.max() < 0.06, "chance breaks a certificate narrowly, and a fault widely"
    assert useful > runs * STEPS / 4
