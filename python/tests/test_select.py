"""Queries, on data frames."""

import numpy as np
import pandas as pd
import pytest

import facefold


@pytest.fixture
def items() -> pd.DataFrame:
    random = np.random.default_rng(0)
    kinds = np.arange(120) % 3
    embeddings = 4 * random.normal(size=(3, 40))[kinds] + random.normal(size=(120, 40))
    embeddings[7] = 4 * random.normal(size=40)
    return pd.DataFrame(
        {
            "id": [f"p{item:03}" for item in range(120)],
            "kind": np.array(["cat", "dog", "owl"])[kinds],
            "seen": pd.date_range("2026-05-01", periods=120),
            "embedding": list(embeddings),
        }
    )


def test_a_query_agrees_with_pandas(items: pd.DataFrame) -> None:
    scores = pd.Series(np.random.default_rng(1).normal(size=120), index=items["id"], name="score")
    ages = pd.DataFrame({"id": items["id"], "age": np.arange(120) % 50})
    best = facefold.select(
        items,
        scores,
        by=["kind", "seen", ages],
        where=["seen>=2026-06", "age<40"],
        each="kind",
        top=2,
        show="age",
        keep_duplicates=True,
    )
    table = items.merge(ages).assign(score=scores.to_numpy()).query("seen >= '2026-06-01' and age < 40")
    wanted = table.sort_values(["kind", "score"], ascending=[True, False]).groupby("kind").head(2)
    assert best[["id", "set", "age"]].to_numpy().tolist() == wanted[["id", "kind", "age"]].to_numpy().tolist()


def test_queries_need_no_scores(items: pd.DataFrame) -> None:
    assert facefold.select(items, where="uniqueness>0.99")["id"].tolist() == ["p007"]
    assert sorted(facefold.select(items, by=items, varied=True, top=3, show="kind")["kind"]) == ["cat", "dog", "owl"]
    nothing = facefold.select(items, by="kind", where=["kind=dog", "kind=owl"], show="kind")
    assert nothing.empty
    assert list(nothing) == ["id", "score", "set", "kind"]
    assert nothing["kind"].dtype == "str"
    with pytest.raises(ValueError, match='"cat", "dog", "owl"'):
        facefold.select(items, by="kind", where={"kind": "cow"})


def test_sure_takes_the_classes(items: pd.DataFrame) -> None:
    scores = facefold.score(items[["id", "embedding"]], ratings=items[["id", "kind"]][10:70])
    sure = facefold.select(items, scores, sure=0.9, keep_duplicates=True).merge(items)
    assert len(sure) > 100
    assert (sure["set"] == sure["kind"]).mean() > 0.98


def test_the_columns_of_the_items_need_no_by(items: pd.DataFrame) -> None:
    found = facefold.select(items, where="seen < 2026-05-04", each="kind")
    assert found[["id", "set"]].to_numpy().tolist() == items[["id", "kind"]][:3].to_numpy().tolist()


def test_a_list_of_labels_gives_several_values(items: pd.DataFrame) -> None:
    people = pd.DataFrame({"id": items["id"][:4], "person": [[], ["Ann", "Lee, Cy"], ["Lee, Cy"], ["Bob"]]})

    def ids(by: pd.DataFrame | pd.Series, wanted: object) -> list[str]:
        return facefold.select(items[:4], by=by, where={"person": wanted})["id"].tolist()

    for by in people, people.set_index("id")["person"]:
        assert ids(by, "Ann") == ["p001"]
        assert ids(by, ["Lee, Cy", "Bob"]) == ["p001", "p002", "p003"]
        assert ids(by, None) == ["p000"]
    with pytest.raises(ValueError, match="no value"):
        ids(people, [])
