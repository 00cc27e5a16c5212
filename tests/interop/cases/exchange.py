"""Tables to and from Arrow, pandas, numpy and files."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from deephaven import arrow, parquet, read_csv
from deephaven import numpy as dhnp
from deephaven import pandas as dhpd

typed = pa.table(
    {
        "B": pa.array([1, None, -3], pa.int8()),
        "S": pa.array([1, None, -3], pa.int16()),
        "I": pa.array([1, None, -3], pa.int32()),
        "L": pa.array([2**62, None, -3], pa.int64()),
        "F": pa.array([0.5, None, nan], pa.float32()),
        "D": pa.array([inf, None, nan], pa.float64()),
        "P": [True, None, False],
        "W": ["é", None, ""],
        "T": pa.array([1, None, 1_700_000_000_123_456_789], pa.timestamp("ns", "UTC")),
    }
)


def check_csv(text, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_text(text)
        check(read_csv(str(path), **options))


# %% from Arrow
check(arrow.to_table(typed))
check(arrow.to_table(typed.slice(1)))
check(arrow.to_table(pa.concat_tables([typed, typed])))
check(arrow.to_table(typed, ["W", "I"]))

# %% to Arrow
for table in (numbers, times):
    check([str(kind) for kind in arrow.to_arrow(table).schema.types])
check(arrow.to_arrow(trades, ["Size", "Sym"]).to_pydict())

# %% from pandas
frame = pd.DataFrame({"L": [1, 2], "D": [0.5, nan], "P": [True, False], "W": ["a", None]})
frame["N"] = pd.array([1, None], "Int32")
frame["T"] = pd.to_datetime(["2024-01-02T03:04:05Z", None]).as_unit("ns")
check(dhpd.to_table(frame))
check(dhpd.to_table(frame, ["W", "L"]))

# %% to pandas
for table in (numbers.drop_columns("C"), words, times):
    frame = dhpd.to_pandas(table)
    check([[name, str(frame[name].dtype), frame[name].isna().tolist()] for name in frame])
check(dhpd.to_pandas(trades, ["Id", "Size"]).sum().tolist())

# %% numpy
for kind in ("int16", "int32", "int64", "float32", "float64", "bool"):
    table = dhnp.to_table(np.arange(6).reshape(3, 2).astype(kind), ["A", "B"])
    check(table)
    array = dhnp.to_numpy(table)
    check([str(array.dtype), array.tolist()])
check(dhnp.to_numpy(numbers, ["I"]).tolist())
check_raises(dhnp.to_numpy, numbers)
check_raises(dhnp.to_table, np.zeros((2, 2)), ["A"])

# %% Parquet
import pyarrow.parquet as pq

with tempfile.TemporaryDirectory() as folder:
    for codec in ("none", "snappy", "zstd"):
        path = f"{folder}/{codec}.parquet"
        pq.write_table(typed, path, compression=codec, row_group_size=2, data_page_version="1.0")
        check(parquet.read(path))
    check_raises(parquet.read, f"{folder}/missing.parquet")

# %% CSV types
check_csv("I,L,D,P,W,T\n1,3000000000,1.5,true,ab,2024-01-02T03:04:05Z\n-2,4,2,false,cd,2024-01-02T03:04:05.25Z\n")
check_csv("I,D,P,W\n1,,true,\n,1e3,,ab\n")
check_csv("Letter,Mixed\na,1\nb,xy\n")

# %% CSV quoting and options
check_csv('A,B\n"x, y","say ""hi"""\n"two\nlines",  padded  \n')
check_csv("A;B\r\n1;2\r\n3;4\r\n5;6\r\n", delimiter=";", skip_rows=1, num_rows=1)
check_csv("1,2\n3,4\n", headless=True)
