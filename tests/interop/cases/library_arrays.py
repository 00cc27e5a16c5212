"""Functions of arrays and vectors."""

from math import inf, nan

from deephaven import column, new_table
from deephaven.constants import NULL_DOUBLE, NULL_INT

groups = [
    [(NULL_DOUBLE, NULL_INT), (NULL_DOUBLE, NULL_INT)],
    [(2.0, 2)],
    [(NULL_DOUBLE, 4), (3.5, 3), (1.0, NULL_INT), (3.5, 3), (-2.0, 1), (0.25, 7)],
    [(1.0, 1), (nan, 5), (3.0, 3), (nan, 2)],
    [(1.0, -30000), (inf, 30000), (3.0, 9)],
    [(0.0, 0), (-0.0, 2), (-inf, 5)],
    [(n * 37 % 101 / 8, n * 53 % 97) for n in range(100)],
]
flat = new_table(
    [
        column.int_col("G", [g for g, group in enumerate(groups) for _ in group]),
        column.double_col("D", [d for group in groups for d, _ in group]),
        column.int_col("I", [i for group in groups for _, i in group]),
    ]
)
wider = ["L = I * 3L", "F = (float)D", "H = (short)I", "S = isNull(I) ? null : `s` + I % 5", "P = I > 2"]
vectors = flat.update(wider).group_by("G")

# %% of one vector
names = """count countDistinct distinct first last forwardFill reverse len array absAvg absSum avg containsNonFinite
countNeg countPos countZero cummax cummin cumprod cumsum indexOfMax indexOfMin max min median product std ste sum tstat
var rank rankDescending sort sortDescending"""
check_formulas(vectors, "\n".join(f"{name}({vector})" for name in names.split() for vector in "DI"))
check_formulas(vectors, "\n".join(f"{name}({v})" for name in ["sum", "max", "sort", "cummin", "median"] for v in "LFH"))

# %% of two vectors
names = "cor cov wavg wstd wste wsum wtstat wvar"
pairs = ["D, I", "I, L", "H, array(F)"]
check_formulas(vectors.where("G != 4"), "\n".join(f"{name}({pair})" for name in names.split() for pair in pairs))

# %% with other arguments
check_formulas(
    vectors,
    """
    countDistinct(D, true)
    distinct(I, true)
    diff(1, D)
    diff(-2, I)
    percentile(0.5, D)
    percentile(0.3, I)
    percentile(1.0, F)
    nth(1, D)
    nth(-1, I)
    firstIndexOf(3, I)
    firstIndexOf(NULL_INT, I)
    firstIndexOf(Double.NaN, D)
    concat(I, I)
    replaceIfNull(I, 7)
    replaceIfNaN(D, 7.0)
    replaceIfNullNaN(D, 7.0)
    replaceIfNonFinite(D, 7.0)
    castDouble(I)
    castLong(I)
    castInt(L)
    ifelse(P, 1.5, 0.0)
    ifelse(P, I, I)
    and(P)
    and(P, false)
    or(I > 4)
    in(3, array(I))
    """,
)

# %% of objects
check_formulas(
    vectors,
    """
    countObj(S)
    countDistinctObj(S)
    indexOfMinObj(S)
    indexOfMaxObj(S)
    firstIndexOfObj(`s3`, S)
    inObj(`s3`, S)
    rankObj(S)
    rankDescendingObj(S)
    (String)firstObj(S)
    (String)lastObj(S)
    (String)minObj(S)
    (String)maxObj(S)
    (String)nthObj(1, S)
    Arrays.toString(sortObj(S))
    Arrays.toString(sortDescendingObj(S))
    Arrays.toString(distinctObj(S))
    Arrays.toString(reverseObj(S))
    Arrays.toString(forwardFillObj(S))
    Arrays.toString(arrayObj(S))
    """,
)

# %% methods and operators
check_formulas(
    vectors,
    """
    I.size()
    I.intSize()
    I.isEmpty()
    I.get(2)
    D[1]
    S[0]
    I.toArray()
    I.toArray().length
    I.subVector(1, 3).toArray()
    sum(I.subVector(-1, 2))
    D.subVectorByPositions(new long[]{0, 9}).toArray()
    `` + I
    D.toString()
    I + 1
    I * D
    I / 2
    2.0 - D
    I - G
    sum(D * I) / sum(I)
    Arrays.toString(I > 2)
    Arrays.toString(I == 3)
    Arrays.toString(not(I > 2))
    Arrays.copyOf(array(I), 3)
    Arrays.copyOfRange(array(D), 1, 4)
    Arrays.equals(array(I), reverse(I))
    """,
)

# %% searching
algorithms = ["BS_ANY", "BS_LOWEST", "BS_HIGHEST"]
searches = [
    f"{name}(new int[]{{1, 3, 3, 3, 3, 7, 7}}, Id, {how})"
    for name in ["binSearchIndex", "rawBinSearchIndex"]
    for how in algorithms
]
check_formulas(numbers, "\n".join([*searches, "Arrays.binarySearch(new double[]{1, 2.5, 7}, Id)"]))

# %% arrays from values
check_formulas(
    numbers,
    """
    new int[]{Id, I}
    new double[]{Id, 2.5}[Id % 2]
    new long[Id % 3]
    new String[]{`a`, null}
    enlist(I, 2)
    vec(Id, I).size()
    vecObj(`a`, `b`).size()
    repeat(D, Id - 7)
    repeat(`a`, 2)
    sequence(0, Id, 3)
    sequence(Id, 0, -4)
    sequence(0.0, Id / 5, 0.3)
    sum(Id, I, 2)
    avg(D, 1.0)
    max(Id, I, 5)
    max(Id, 2.5)
    median(Id, 3, 5)
    count(D, 1.0)
    in(I, 7, 3)
    inObj(`a` + Id, `a1`, `a2`)
    maxObj(`a` + Id, `a5`)
    ifelseObj(P, `yes`, `no`)
    ifelse(P, I, 0)
    and(Id > 2, Id < 6)
    or(Id < 2, Id > 6)
    unbox(new Integer[]{1, null})
    len(randomInt(0, 5, Id))
    randomBool(Id).length
    randomGaussian(2, 0, 2)
    List.of(1, 2).contains(Id)
    Arrays.asList(`a1`, `a2`).indexOf(`a` + Id)
    Arrays.asList(`a`, `b`).size()
    Set.of(`a1`, `a2`).contains(`a` + Id)
    `` + Arrays.asList(Id, 2)
    (int)Collections.max(List.of(Id, 4))
    Collections.frequency(List.of(Id, 4), 4)
    `` + Collections.nCopies(2, Id)
    """,
)

# %% arrays that are refused
for formula in ["wsum(I, new int[]{1})", "I + new int[]{1}", "percentile(1.5, I)", "array(I)[200]", "sum(S)"]:
    check_raises(vectors.update, f"X = {formula}")
