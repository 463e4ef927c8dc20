import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from sslkit.estimators.encoding import TableEncoder, column_kind

DAYS = ["2024-01-01", None, "2024-01-03", "2024-01-02"]
NOTES = ["the red fox", "a red hen", None, "my blue whale"]
STANDARD = np.array([-1, 0, 1, 0]) * 2**0.5


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([1, None, 3, 2]),
        pd.Series([1, None, 3, 2], dtype="Int64"),
        pd.Series([1, None, 3, 2], dtype=object),
        pd.Series(["1", "", "3.0", "2"]),
        pd.Series(DAYS),
        pd.to_datetime(pd.Series(DAYS)),
        pd.to_datetime(pd.Series(DAYS)).dt.tz_localize("Asia/Tokyo"),
        pd.to_datetime(pd.Series(DAYS)).dt.to_period("D"),
        pd.Series([day and date.fromisoformat(day) for day in DAYS]),
        pd.to_timedelta(pd.Series([1, None, 3, 2]), unit="h"),
    ],
)
def test_numbers_and_times_are_standardised_and_a_gap_is_the_median(column):
    np.testing.assert_allclose(TableEncoder().fit_transform(column.to_frame())[:, 0], STANDARD)


@pytest.mark.parametrize("dtype", [object, "boolean"])
def test_true_and_false_are_one_and_zero(dtype):
    table = pd.DataFrame({"alone": pd.Series([True, False, None, True], dtype=dtype)})
    assert TableEncoder().fit_transform(table)[:, 0].tolist() == [1, 0, 1, 1]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_gap_is_a_level_and_an_unseen_level_is_zeros(dtype):
    encoder = TableEncoder().fit(pd.DataFrame({"c": ["b", "b", "a", None]}, dtype=dtype))
    assert encoder.get_feature_names_out().tolist() == ["c=b", "c=", "c=a"]
    rows = encoder.transform(pd.DataFrame({"c": ["a", "new", None]}))
    assert rows.tolist() == [[0, 0, 1], [0, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["< 0 DM", "1 - 200 DM", "unknown"] * 10, "category"),
        ([f"S{i}" for i in range(30)], "id"),
        ([f"card number {i} is lost" for i in range(30)], "text"),
        (["我的卡丢了", "今天下雨", "股票上涨"], "text"),
        ([None, None], "empty"),
        ([[1], [2], [1]], "category"),
        (["a", 1, "a"], "category"),
        (pd.Categorical([1, 2, 3]), "category"),
    ],
)
def test_kinds(values, kind):
    assert column_kind(pd.Series(values)) == kind


def test_text_is_sparse_with_unit_length_beside_the_other_columns():
    table = pd.DataFrame({"note": NOTES, "x": [1, None, 3, 2]})
    before = table.copy()
    encoder = TableEncoder()
    rows = encoder.fit_transform(table)
    assert sparse.issparse(rows) and rows.format == "csr"
    np.testing.assert_allclose(rows.toarray()[:, 0], STANDARD)
    words = rows.toarray()[:, 1:]
    np.testing.assert_allclose(np.diag(words @ words.T), [1, 1, 0, 1])
    assert words[0] @ words[1] > 0 == words[0] @ words[3]
    again = pickle.loads(pickle.dumps(encoder)).transform(table[::-1])
    np.testing.assert_allclose(again.toarray(), rows.toarray()[::-1])
    assert len(encoder.get_feature_names_out()) == rows.shape[1]
    pd.testing.assert_frame_equal(table, before)


def test_a_callable_takes_the_place_of_tf_idf():
    encoder = TableEncoder(embed=lambda texts: np.array([[len(text)] for text in texts]))
    lengths = np.array([11, 9, 0, 13])
    rows = encoder.fit_transform(pd.DataFrame({"note": NOTES}))
    np.testing.assert_allclose(rows[:, 0], lengths / lengths.std())


@pytest.mark.parametrize(
    ("new", "message"),
    [({"x": ["tall"]}, "'x' held a number"), ({"x": [np.inf]}, "infinity"), ({"y": [1]}, "names")],
)
def test_a_bad_column_is_named(new, message):
    with pytest.raises(ValueError, match=message):
        TableEncoder().fit(pd.DataFrame({"x": [1.0, None]})).transform(pd.DataFrame(new))
