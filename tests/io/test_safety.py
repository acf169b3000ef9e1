"""Limits, archives, and the folders outside which nothing is read."""

import io
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest

from tests.io.files import WIDE, assert_is_wide, load, picture, refused, warned, write
from wsui.data.limits import LIMITS


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    "limit", ["items", "sources", "classes", "bytes in a file", "cells in a table", "unpacked bytes in an archive"]
)
def test_each_limit_is_held(tmp_path, monkeypatch, limit):
    monkeypatch.setitem(LIMITS, limit, 1)
    refused(zipped(tmp_path / "a.zip", {"a.csv": WIDE}), match=f"Too many {limit}")


def test_a_compressed_stream_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "unpacked bytes in an archive", 1000)
    pd.DataFrame({"a": [0] * 1000}).to_csv(tmp_path / "a.csv.gz")
    np.savez_compressed(tmp_path / "a.npz", votes=np.zeros((1000, 2)))
    for path in tmp_path.iterdir():
        refused(path, match="Too many unpacked bytes")


def test_an_image_with_too_many_pixels_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "pixels in an image", 100)
    picture(tmp_path / "a/1.png"), picture(tmp_path / "b/2.png"), picture(tmp_path / "b/big.png", size=(20, 20))
    assert len(data := load(tmp_path)) == 2 and "'big.png'" in warned(data)


def test_free_text_or_ids_taken_for_votes_are_refused(tmp_path):
    frame = pd.DataFrame(
        {"id": range(20_000), "remark": [f"case {i}" for i in range(20_000)], "a": ["x", "y"] * 10_000}
    )
    assert load(frame).sources == ("a",)
    refused(frame, roles={"remark": "vote"}, match="'remark'.* looks like ids, free text")
    np.save(tmp_path / "a.npy", [[0, 10**12]])
    refused(tmp_path / "a.npy", match="Too many classes")


@pytest.mark.parametrize("name", ["../outside.csv", "in/../../outside.csv", "..\\outside.csv", "{}/outside.csv"])
def test_an_archive_writes_nothing_outside_its_folder(tmp_path, monkeypatch, name):
    monkeypatch.setenv("WSUI_CACHE", str(tmp_path / "cache"))
    refused(zipped(tmp_path / "a.zip", {"a.csv": WIDE, name.format(tmp_path): WIDE}), match="points outside")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.zip"]


def test_links_in_an_archive_are_not_unpacked(tmp_path):
    link, file = tarfile.TarInfo("gold.csv"), tarfile.TarInfo("a.csv")
    link.type, link.linkname = tarfile.SYMTYPE, str(write(tmp_path / "private.csv", "id,gold\n009,spam\n"))
    file.size = len(WIDE.encode())
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        tar.addfile(link)
        tar.addfile(file, io.BytesIO(WIDE.encode()))
    assert_is_wide(load(tmp_path / "a.tar"))


def test_nothing_outside_the_allowed_folder_is_read(tmp_path):
    shared, private = tmp_path / "shared", write(tmp_path / "shared-not" / "gold.csv", "id,gold\n009,spam\n")
    votes = write(shared / "votes.csv", WIDE)
    (shared / "gold.csv").symlink_to(private)
    (shared / "more").symlink_to(private.parent)
    for path in (
        private,
        private.with_name("absent.csv"),
        shared / ".." / "shared-not",
        shared / "gold.csv",
        shared / "more",
    ):
        refused(path, within=[shared], match="outside the folder")
        refused(votes, gold=path, within=[shared], match="outside the folder")
    assert_is_wide(load(shared, within=[shared]))
    assert_is_wide(load(zipped(shared / "a.zip", {"a.csv": WIDE}), within=[shared]))


def test_image_paths_in_a_table_stay_inside_the_allowed_folder(tmp_path):
    private, own = picture(tmp_path / "private.png"), picture(tmp_path / "shared/own.png")
    (tmp_path / "shared/link.png").symlink_to(private)
    table = write(
        tmp_path / "shared/a.csv", f"id,image,s\n1,own.png,x\n2,{private},y\n3,../private.png,x\n4,link.png,y\n"
    )
    assert load(table, within=[table.parent]).image_paths.tolist() == [str(own), "", "", ""]
    assert all(load(table).image_paths)
