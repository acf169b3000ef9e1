from tests.support import planted
from wsui.workspace import Workspace


def test_a_dataset_reads_back(tmp_path):
    data = planted(coverage=0.5)
    dataset_id = Workspace(tmp_path).add(data)
    assert Workspace(tmp_path).load(dataset_id).fingerprint == data.fingerprint
    assert [(entry.id, entry.items, entry.problem) for entry in Workspace(tmp_path).datasets()] == [
        (dataset_id, 600, None)
    ]
