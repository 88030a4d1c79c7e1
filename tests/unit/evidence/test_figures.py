import pytest

import evidence
from evidence import results
from evidence.results import Results, Run, in_rounds
from evidence.table import Row, Share, mean


def test_each_case_is_first_in_turn():
    assert "".join(in_rounds("abc", 4)) == "abcbcacababc"


def test_ratios_pair_the_runs_of_a_round():
    seconds = [("a", 10), ("b", 20), ("b", 90), ("a", 30)]
    measured = Results({}, [Run(case, {"seconds": each}) for case, each in seconds])
    assert measured.ratios("b", "a", "seconds") == [2, 3]
    with pytest.raises(KeyError, match="c"):
        measured.samples("c", "seconds")


def test_results_are_read_back_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(evidence, "FOLDER", tmp_path)
    (tmp_path / "dos").mkdir()
    measured = Results({"nodes": 6}, [Run("a", {"seconds": 1.5})], "2 cores", "2020-01-01")
    results.save("dos", measured)
    assert results.load("dos") == measured


@pytest.mark.parametrize(
    ("measured", "predicted", "cells"),
    [
        (mean([9, 10, 11], "s"), 12, ["10.0 ± 2.5 s", "12 s", "+20%"]),
        (mean([10], "s"), None, ["10 s", "", ""]),
        (mean([0, 0]), 1234.5, ["0.0 ± 0.0", "1,234", ""]),
        (mean([0.3, 0.4, 0.5], spec="%"), 0.3, ["40 ± 25%", "30%", "-10 points"]),
        (Share(20, 20), 0.95, ["20 of 20: 100% (84% to 100%)", "95%", "-5 points"]),
    ],
)
def test_a_row_gives_the_error_of_its_prediction(measured, predicted, cells):
    assert Row("x", measured, predicted).cells()[1:4] == cells
