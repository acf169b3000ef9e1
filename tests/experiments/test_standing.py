from tests.support import planted
from wsui.experiments.standing import model_standing


def test_labels_that_rest_on_the_gold_move_with_it_and_others_do_not():
    assert model_standing(planted(gold=19)).moved is None
    assert model_standing(planted(gold=40, accuracy=(0.95, 0.99))).moved == 0
    assert model_standing(planted(gold=40, sources=30, accuracy=(0.5, 0.5))).moved > 0.1
