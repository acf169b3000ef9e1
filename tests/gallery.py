"""One of every kind of figure, from data with short names or with 50 long-named sources."""

from dataclasses import replace

import numpy as np
import pandas as pd

import wsui
from tests.support import planted
from wsui import plots
from wsui.analysis.sources import source_confusion
from wsui.certificates.result import Bound
from wsui.experiments.estimate import estimate
from wsui.experiments.explain import threshold_table
from wsui.experiments.leaderboard import rank_methods, score_of
from wsui.experiments.standing import CurrentError
from wsui.experiments.subsets import assess, effects, side_by_side
from wsui.methods.table import LABEL_MODELS


def datasets(crowded):
    """A two-class and a many-class dataset."""
    for classes in (2, 12 if crowded else 3):
        data = planted(300, 50 if crowded else 6, classes, gold=80, accuracy=(0.4, 0.85), name="reviews")
        if crowded:
            long = "lf_keyword_MATCHES_<warranty> & money back guarantee, variant"
            data = replace(
                wsui.rename_sources(data, {name: f"{long} {n}" for n, name in enumerate(data.sources)}),
                name="Customer reviews of WIRELESS headphones, collected in the third quarter (cleaned, version 12)",
                classes=tuple(f"Complaint about the delivery of the order, type {n}" for n in range(classes)),
            )
        yield data


def gallery(crowded):
    """Figures by the name of the function that draws them, with a word on the variant."""
    two, many = datasets(crowded)
    return _sources(two, many) | _subsets(two, crowded) | _labels(two, many) | _runs(crowded) | _budgets(two, crowded)


def _sources(two, many):
    report = wsui.source_report(two)
    return {
        "accuracy_forest": plots.accuracy_forest(report, two.sources[:2], 0.8),
        "accuracy_against_votes": plots.accuracy_against_votes(
            report.assign(gold_votes=3 * np.arange(len(report)) ** 2)
        ),
        "class_balance": plots.class_balance(many),
        "coverage_bars": plots.coverage_bars(report),
        "pair_matrix": plots.pair_matrix(wsui.disagreement(two)),
        "source_confusion_matrix": plots.source_confusion_matrix(source_confusion(many, many.sources[0]), many.classes),
    }


def _subsets(data, crowded):
    steps = {
        f"+ {data.sources[size]}": assess(data, data.sources[: size + 1]) for size in range(2, 9 if crowded else 5)
    }
    sources = list(wsui.fit(data, "pgmv").sources)
    rivals = dict(zip(("Ticked sources", "Best single source", "All sources"), steps.values(), strict=False))
    few = data.take_sources(data.sources[:10])
    searches = {method: wsui.fit(few, method) for method in ("pgmv", "pgmv-p", "pgmv-d", "pgmv-certified")}
    return {
        "subset_comparison": plots.subset_comparison(side_by_side(rivals)),
        "bound_trail": plots.bound_trail(side_by_side(steps)),
        "source_effects": plots.source_effects(effects(assess(few, few.sources[:4]))),
        "adversary_patterns": plots.adversary_patterns(assess(data.reveal(290), data.sources[:5], "distribution")),
        "adversary_patterns, pairwise": plots.adversary_patterns(assess(data, sources, "pairwise")),
        "search_paths": plots.search_paths(searches),
        "search_picks": plots.search_picks(searches),
    }


def _labels(two, many):
    results = [wsui.fit(two, method) for method in ("dawid-skene", "mv-flip", "best-source", "amcl-lr")]
    scored, scores = estimate(results[0]), [score_of(result) for result in results]
    return {
        "ranking": plots.ranking(
            rank_methods([replace(scores[n % 4], method=name) for n, name in enumerate(LABEL_MODELS)])
        ),
        "confused_classes": plots.confused_classes(pd.DataFrame({"given": many.classes, "suggested": many.classes[0]})),
        "item_differences": plots.item_differences(
            pd.DataFrame({"kind": "Class share", "name": many.classes, "old": 0.2, "new": 0.4, "differs": True})
        ),
        "shares_of_classes": plots.shares_of_classes(
            pd.DataFrame({"share": 0.3, "low": 0.25, "high": 0.35, "gold_low": 0.2, "gold_high": 0.4}, many.classes)
        ),
        "source_weights": plots.source_weights(results[1]),
        "confusion_matrix": plots.confusion_matrix(estimate(wsui.fit(many, "best-source")), many.classes),
        "calibration_curve": plots.calibration_curve(scored),
        "accuracy_by_coverage": plots.accuracy_by_coverage(threshold_table(results[0], scored)),
        "convergence": plots.convergence(results[-1]),
    }


def _runs(crowded):
    epochs = np.arange(1, 41)
    history = pd.DataFrame({"epoch": epochs, "stage": np.where(epochs < 25, "scl-nl", "self-training")})
    history = history.assign(loss=2 / epochs, accuracy=1 - 0.5 / epochs)
    name = "scl-nl with a wide-resnet on frozen dinov2 features, seed" if crowded else "run"
    runs = {f"{name} {n}": history.assign(accuracy=history["accuracy"] - n / 50) for n in range(8 if crowded else 2)}
    risks = pd.concat(history.assign(method=name, risk=3 / epochs - low) for low, name in enumerate(("scl-nl", "ure")))
    trail = [CurrentError(50 * n, Bound(n**-0.5, None, 0.95, ""), 0.1) for n in range(1, 40)]
    costs = pd.DataFrame({"max_error": [0.02, 0.05, 0.1], "labels": [900, 400, 150], "forecast": [800, 450, 100]})
    return {
        "cost_by_target": plots.cost_by_target(costs, 0.05),
        "replayed_costs": plots.replayed_costs(costs),
        "certificate_trail": plots.certificate_trail(trail),
        "training_curve": plots.training_curve(history),
        "training_gain": plots.training_gain(history.assign(items=100 * epochs)),
        "run_comparison": plots.run_comparison(runs),
        "training_risk": plots.training_risk(risks),
        "gradient_error": plots.gradient_error(risks.assign(variance=risks["risk"] ** 2 * 1e-5)),
    }


def _budgets(data, crowded):
    rows = wsui.sweep(data.take_sources(data.sources[:6]), ["dawid-skene", "pgmv", "gold-only"], [0, 5, 20, 150], 2)
    if crowded:
        others = ("auto", "auto:targeted", "mv", "all", "pgmv-p", "pgmv-d", "pgmv-certified", "amcl-cc", "minimax")
        own = rows[rows["method"] == "pgmv"]
        rows = pd.concat(
            [rows, *(own.assign(method=m, accuracy=own["accuracy"] - n / 60) for n, m in enumerate(others))]
        )
    return {
        "budget_curves": plots.budget_curves(rows[rows["budget"] > 0]),
        "budget_curves, failed": plots.budget_curves(rows, "certified"),
        "table_figure": plots.table_figure(wsui.summary_table(rows, titles=True), data.name),
        "paper_figures": plots.paper_figures(
            wsui.reproduce("amcl-domains", data.take_sources(data.sources[:3]), repeats=1)
        )[-1],
        "plug_in_against_truth": plots.plug_in_against_truth(rows),
    }
