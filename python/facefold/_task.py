"""One call of a function, as a struct of cmd/facefold/internal/tasks."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ._bridge import Reply, call, path_array
from ._frames import is_numeric
from ._items import Items, several
from ._keywords import conditions, descriptions, is_path, names, numbers, path, per_channel, scale_ends, text
from ._results import frame_of
from ._tables import Table, listed

type Body = dict[str, Any]

# The parameters of methods that may be set by hand. Each has one name here and in a request.
_PARAMETERS = (
    "width",
    "noise",
    "graph_weight",
    "flexibility",
    "shift",
    "power",
    "beta",
    "mu",
    "gamma",
    "cost",
    "epsilon",
)


class Task:
    """Builds the parts of a request that several functions share, from a function's arguments by name."""

    def __init__(self, inputs: Any, arguments: Mapping[str, Any]) -> None:
        # A keyword that the function lacks counts as not given.
        self._given: dict[str, Any] = defaultdict(lambda: None, arguments)
        self.inputs: list[Items] = []
        if inputs is not None:
            transpose, renamed = bool(self._given["transpose"]), self._given["ids"] is not None
            self.inputs = several(inputs, transpose=transpose, renamed=renamed)
        self._items = self.inputs[0] if self.inputs else Items("")
        self._ratings: list[Table] = []
        self._withheld: list[pd.Series] = []

    def learning(self) -> Body:
        """Return the ratings, and how to learn from them."""
        given, ratings = self._given, self._given["ratings"]
        is_folder = is_path(self._items.value) and os.path.isdir(self._items.value)
        if ratings is None and given["column"] is not None and not is_folder:
            ratings = self._items.value
        form = given["as_"]
        names_items = form in ("pairs", "ranking") or given["id_column"] is not None or given["name"] is not None
        sources = [] if ratings is None else listed(self._items.column_or(ratings))
        files = [path(source) for source in sources if is_path(source)]
        for source in sources:
            if not is_path(source):
                self._ratings.append(Table(source, self._items, "ratings", form=form, as_it_is=names_items))
        all_got_ids = self._ratings and not files and all(table.got_ids for table in self._ratings)
        return {
            "Ratings": files or None,
            "Tables": [table.request() for table in self._ratings] or None,
            "Layout": self._layout("id" if all_got_ids else given["id_column"]),
            "Rater": text(given["rater"]),
            "Groups": self.labels("group"),
            "Describe": descriptions(given["describe"]),
            "Settings": self._settings(),
        }

    def _layout(self, id_column: Any) -> Body:
        given = self._given
        return {
            "Items": names(id_column),
            "Name": given["name"],
            "Values": names(given["column"]),
            "Classes": names(given["classes"]),
            "Rater": text(given["rater_column"]),
            "Trait": text(given["trait_column"]),
            "Form": given["as_"],
            "Where": conditions(given["where"]),
            "Missing": names(given["missing"]),
        }

    def _settings(self) -> Body:
        given = self._given
        parameters = {name: given[name] for name in _PARAMETERS}
        parameters["view_weights"] = numbers("view_weights", given["view_weights"])
        return {
            "Method": given["method"],
            "Parameters": parameters,
            "Normalize": given["normalize"],
            "Neighbors": given["neighbors"],
            "Scale": scale_ends(given["scale"]),
            "Extremes": given["extremes"],
            "Without": names(given["without"]),
            "Large": given["large"],
            "Seed": given["seed"],
        }

    def scored(self) -> Body:
        """Return the scores that a job goes by, and its seed."""
        return {"Scores": self.source("scores"), "Column": text(self._given["column"]), "Seed": self._given["seed"]}

    def labels(self, keyword: str) -> Body:
        """Return where each item's label comes from."""
        value = self._items.column_or(self._given[keyword])
        column = text(self._given[f"{keyword}_column"])
        if is_path(value):
            return {"From": path(value), "Column": column}
        return {"Table": self.source(keyword), "Column": column}

    def withhold(self, keyword: str) -> None:
        """Keep labels that are numbers out of the features, where they would tell the groups apart by themselves."""
        value = self._items.column_or(self._given[keyword])
        if isinstance(value, pd.Series | np.ndarray) and value.ndim == 1 and is_numeric(labels := pd.Series(value)):
            self._withheld.append(labels)

    def source(self, keyword: str) -> Body | None:
        """Return a table about the items."""
        value = self._given[keyword]
        return None if value is None else self._source(keyword, value, as_it_is=False)

    def sources(self, keyword: str, columns: Sequence[str]) -> list[Body] | None:
        """Return one or more tables about the items. A list may also hold series, or name columns of the items.

        Those of the columns that the items' frame has are added unasked, as a shard's labels are.
        """
        value = self._given[keyword]

        def is_table(one: Any) -> bool:
            one = self._items.column_or(one)
            return isinstance(one, pd.Series) or hasattr(one, "columns") or is_path(one) and is_file(one)

        def is_file(name: Any) -> bool:
            return name == "folder" or os.path.exists(name) or "." in str(name)

        tables = value if isinstance(value, list | tuple) and all(map(is_table, value)) else [value]
        given = [one for one in tables if one is not None]
        sources = [self._source(keyword, one, as_it_is=False) for one in given]
        supplied = {column["Name"] for source in sources for column in source.get("Columns", ())}
        held = self._items.columns_among([name for name in columns if name not in supplied])
        if len(self.inputs) == 1:
            sources += [self._source(keyword, name, as_it_is=False) for name in held]
        return sources or None

    def lists(self, keyword: str) -> list[Body] | None:
        """Return one or more lists of items."""
        value = self._given[keyword]
        return None if value is None else [self._source(keyword, one, as_it_is=True) for one in listed(value)]

    def _source(self, keyword: str, value: Any, *, as_it_is: bool) -> Body:
        value = self._items.column_or(value)
        if is_path(value):
            return {"Name": path(value)}
        return Table(value, self._items, keyword, as_it_is=as_it_is).request()

    def _photo_settings(self) -> Body:
        given = self._given
        if (given["onnx_mean"] is None) != (given["onnx_std"] is None):
            raise ValueError("onnx_mean and onnx_std go together")
        onnx = {
            "size": given["onnx_size"],
            "channels": given["onnx_channels"],
            "mean": per_channel("onnx_mean", given["onnx_mean"]),
            "std": per_channel("onnx_std", given["onnx_std"]),
            "output": given["onnx_output"],
        }
        return {
            "encoder": text(given["encoder"]),
            "crop": given["crop"],
            "precision": given["precision"],
            "device": given["device"],
            "onnx": onnx,
        }

    def _feature_options(self) -> Body:
        given = self._given
        options: Body = {"Var": text(given["var"]), "Transpose": given["transpose"]}
        if given["ids"] is not None:
            table = self._source("ids", given["ids"], as_it_is=True)
            options |= {"IDs": table["Name"], "IDTable": table}
        return options

    def ask(self, name: str, **fields: Any) -> Reply:
        """Carry out the task, which has these fields beside those that all tasks have."""
        given = self._given
        ratings = [column for table in self._ratings for column in table.in_order] + self._withheld
        common = {
            "Inputs": [items.request(ratings) for items in self.inputs],
            "Options": {
                "Photos": self._photo_settings(),
                "Features": self._feature_options(),
                "Project": path(given["project"]),
            },
            "Output": path(given["output"]),
            "BOM": given["bom"],
            "Force": given["force"],
        }
        arrays = {"folder": path_array(".")}
        return call(f"task {name}", common | fields, arrays, task="Working", progress=given["progress"])

    def frame(self, reply: Reply) -> pd.DataFrame:
        """Return the table in a reply, with ids and classes as the caller gave them."""
        classes = self._ratings[0].classes if len(self._ratings) == 1 else dict
        return frame_of(reply, self.inputs, classes)

    def run(self, name: str, **fields: Any) -> pd.DataFrame:
        return self.frame(self.ask(name, **fields))
