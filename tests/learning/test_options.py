import pytest

import wsui
from tests.learning.cases import blobs, patches
from tests.support import planted
from wsui.data.weak import with_bags
from wsui.learning import options
from wsui.learning.supervision import methods_for


def test_what_applies():
    demo = wsui.demo("shifted-domains")
    assert methods_for(demo) == ["auto", "end-model", "amcl", "supervised"]
    assert methods_for(demo.reveal(0)) == ["auto", "end-model"]
    assert methods_for(planted()) == methods_for(blobs()) == []
    assert options.models_for(blobs()) == options.models_for(patches(), "dinov2") == ["mlp", "linear"]
    assert options.models_for(patches())[0] == "cnn"
    assert [options.models_for(with_bags(patches(), size))[0] for size in (2, 16, 96)] == ["cnn", "mlp", "mlp"]


def test_votes_without_content_are_refused():
    with pytest.raises(wsui.InputError, match="images, features or text"):
        wsui.train(planted())
