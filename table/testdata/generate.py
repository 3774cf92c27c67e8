"""Write this folder's fixtures with the libraries that users write theirs with.

Needs numpy, scipy, pandas, pyarrow and openpyxl. Unless a file's name says
otherwise, it holds the items a.jpg, b.jpg and c.jpg, the features X and the
ratings 3.5, none and -1.
"""

import decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io
import scipy.sparse

HERE = Path(__file__).parent
IDS = ["a.jpg", "b.jpg", "c.jpg"]
X = np.arange(1, 13).reshape(3, 4)
RATINGS = np.array([3.5, np.nan, -1])
CLASSES = np.array([2, 1, 2])


def write_numpy() -> None:
    """Every element type, byte order and layout, and archives as people name them."""
    kinds = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
    arrays = {
        f"{kind}_{order_name}_{layout}": np.array(X, order + kind, order=layout)  # type: ignore[call-overload]
        for kind in kinds
        for order, order_name in [("<", "little"), (">", "big")]
        for layout in "CF"
    }
    arrays["long_double"] = X.astype(np.longdouble)
    arrays["cube_C"] = X.reshape(3, 2, 2)
    arrays["cube_F"] = np.asfortranarray(X.reshape(3, 2, 2))
    np.savez_compressed(HERE / "types.npz", **arrays)
    np.save(HERE / "fortran.npy", np.asfortranarray(X, dtype=">f4"))
    np.save(HERE / "transposed.npy", X.T.copy())
    np.save(HERE / "ratings.npy", RATINGS)
    np.savez(HERE / "own.npz", embeddings=X, filenames=IDS, labels=CLASSES)
    np.savez(HERE / "pickled.npz", embeddings=X, names=np.array(IDS, dtype=object))


def write_matlab() -> None:
    """Names as a cell array and as a matrix of characters, and what cannot be read."""
    cells = np.array(IDS, dtype=object)
    scipy.io.savemat(HERE / "plain.mat", {"X": X * 1.0, "Y": CLASSES, "files": cells})
    scipy.io.savemat(
        HERE / "compressed.mat",
        {"fea": X.astype("u1"), "rating": RATINGS, "names": IDS, "about": {"v": 1}},
        do_compression=True,
    )
    scipy.io.savemat(HERE / "two.mat", {"dataY": X.T, "dataT": np.ones((2, 3))})
    scipy.io.savemat(HERE / "sparse.mat", {"X": scipy.sparse.csc_matrix(X * 1.0)})


def write_parquet() -> None:
    """Lists of several types, plain columns, and a folder of parts."""
    lists = {
        "single": pa.array(X.tolist(), pa.list_(pa.float32())),
        "fixed": pa.array(X.tolist(), pa.list_(pa.float64(), 4)),
        "half": pa.array(list(X.astype("f2")), pa.list_(pa.float16())),
        "bytes": pa.array(X.tolist(), pa.large_list(pa.uint8())),
        "nested": pa.array(X.reshape(3, 2, 2).tolist()),
    }
    scores = [decimal.Decimal("3.50"), None, decimal.Decimal("-1.00")]
    image = [{"bytes": b"\xff\xd8", "path": name} for name in IDS]
    table = pa.table({"image": image, **lists, "width": [7, 8, 9], "rating": scores})
    pq.write_table(table, HERE / "lists.parquet", compression="zstd", row_group_size=2)
    frame = pd.DataFrame(X, index=pd.Index(IDS), columns=list("wxyz"))
    frame.assign(taken=pd.Timestamp("2020-01-02")).to_parquet(HERE / "columns.parquet")
    (HERE / "parts").mkdir(exist_ok=True)
    for number, rows in [(1, [0]), (2, []), (9, [1]), (10, [2])]:
        part = pa.table({"id": IDS, "v": lists["single"]}).take(pa.array(rows, "int64"))
        pq.write_table(part, HERE / "parts" / f"part.{number}.parquet")
    holes = pa.table({"id": IDS, "v": [None, [5.0, 6.0], []]})
    pq.write_table(holes, HERE / "holes.parquet")


def write_excel() -> None:
    """A sheet of notes, then the table under a title and off the corner."""
    book = openpyxl.Workbook()
    book.worksheets[0].append(["Rated in the spring"])
    sheet = book.create_sheet("Data")
    for row in [["My ratings"], [], [None, "Photo", "Rating", "Comment"]]:
        sheet.append(row)
    for name, rating in zip(IDS, [3.5, None, -1], strict=True):
        sheet.append([None, name, rating, "seen"])
    book.save(HERE / "ratings.xlsx")


if __name__ == "__main__":
    write_numpy()
    write_matlab()
    write_parquet()
    write_excel()
