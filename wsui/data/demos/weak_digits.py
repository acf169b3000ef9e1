"""Digits that have no votes and no gold, but one kind of weak label."""

from dataclasses import replace

from wsui.data.dataset import Dataset
from wsui.data.demos.digits import ITEMS, split_digits
from wsui.data.weak import with_bags, with_complementary, with_noisy_labels

BAG_SIZE = 16


def digit_bags() -> Dataset:
    return with_bags(_digits(), BAG_SIZE)


def not_this_digit() -> Dataset:
    return with_complementary(_digits(), per_item=3)


def noisy_digits() -> Dataset:
    return with_noisy_labels(_digits())


def _digits() -> Dataset:
    items = split_digits()[1]
    return replace(items.dataset(None, items.digits, classes=list("0123456789")), notes=(ITEMS,))
