"""``LabelModel`` is a scikit-learn classifier, and any classifier can be the end model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import wsui
from tests.support import planted

NOT_ABOUT_VOTES = {
    "check_positive_only_tag_during_fit": "its X holds fractions",
    "check_classifiers_classes": "its X holds votes for more classes than its names, and -1 is one of its classes",
    "check_classifiers_train": "its X holds votes for more classes than its y, so there are more probabilities",
}


@parametrize_with_checks([wsui.LabelModel()], expected_failed_checks=lambda estimator: NOT_ABOUT_VOTES)
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def data():
    return planted(600, 7, 3, 60, coverage=0.7)


def test_it_gives_what_fit_gives(data):
    model = wsui.LabelModel("dawid-skene", random_gold=True).fit(data.votes.dense(), data.gold)
    result = wsui.fit(data, "dawid-skene")
    assert model.predict_proba(data.votes.dense()) == pytest.approx(result.model.proba)
    assert model.result_.bound.certified == result.bound.certified < 1
    assert wsui.LabelModel().fit(data.votes.dense(), data.gold).result_.bound.certified == 1


def test_unknown_labels_are_neither_learned_nor_scored(data):
    votes, names = data.votes.dense(), np.array(["a", "b", "c", None])
    by_number, by_name = wsui.LabelModel().fit(votes, data.gold), wsui.LabelModel().fit(votes, names[data.gold])
    assert by_name.predict(votes).tolist() == names[by_number.predict(votes)].tolist()
    right = (by_number.predict(votes) == data.gold)[data.gold_items].mean()
    assert by_number.score(votes, data.gold) == by_name.score(votes, names[data.gold]) == right


def test_the_class_balance_is_met(data):
    model = wsui.LabelModel(class_balance=[0.6, 0.3, 0.1]).fit(data.votes.dense())
    assert model.predict_proba(data.votes.dense()).mean(axis=0) == pytest.approx([0.6, 0.3, 0.1], abs=0.01)
    with pytest.raises(wsui.InputError, match="add up to 1"):
        wsui.LabelModel().fit(data.votes.dense(), class_balance=[1, 1, 1])


def test_it_works_in_a_pipeline_and_a_search(data):
    frame = pd.DataFrame(data.votes.dense()).add_prefix("rule ").assign(note="x")
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows.drop(columns="note")), wsui.LabelModel())
    search = GridSearchCV(pipeline, {"labelmodel__method": ["constant", "mv"]}, cv=2).fit(frame, data.truth)
    assert search.best_params_ == {"labelmodel__method": "mv"} and search.best_score_ > 0.85


@pytest.mark.parametrize(
    "classifier", [LogisticRegression(), KNeighborsClassifier(), make_pipeline(TfidfVectorizer(), LogisticRegression())]
)
def test_any_classifier_is_an_end_model(data, classifier):
    features = np.eye(3)[data.truth] + np.random.default_rng(0).normal(0, 0.1, (len(data), 3))
    texts = np.array(["red", "green", "blue"])[data.truth]
    items = wsui.Dataset.from_arrays(data.votes.dense(), classes=data.classes, features=features, texts=texts)
    fitted = wsui.fit_end_model(wsui.fit(items, "mv"), classifier)
    predicted = fitted.predict(texts if hasattr(classifier, "steps") else features)
    assert (predicted == np.array(data.classes)[data.truth]).mean() > 0.97 and fitted is not classifier
