"""Match filters and conditions."""

# %% numeric matches
check_filters(
    numbers,
    """
    I = 7
    I == 7
    I != 7
    I = -7
    I in 7, 3
    I not in 7, 3
    I = null
    I != null
    I in null, 0
    I == NULL_INT
    L = 9007199254740993
    B in 7, -1
    D = 7
    D = 0.0
    D != 0.1
    F = 0.5
    D in 2.5, 7.0
    C = 'a'
    C in 'a', 'Z'
    P = true
    P != true
    P = null
    """,
)

# %% ranges, where null is lowest and NaN highest
check_filters(
    numbers,
    """
    I < 5
    I <= 7
    I > -7
    L >= 0
    D < 1
    D > 1
    D >= 0
    F <= 0
    C > 'Z'
    I < 3.5
    5 > I
    """,
)

# %% conditions
check_filters(
    numbers,
    """
    I > 0 && D > 0
    I < 0 || isNull(D)
    !(I > 0)
    I = 7 || Id = 0
    Id % 2 = 0
    I == L
    isNaN(D)
    i % 3 == 0
    I > I_[i - 1]
    true
    false
    """,
)

# %% string matches
check_filters(
    words,
    """
    N = `AAPL`
    N == `AAPL`
    N != `AAPL`
    N = `absent`
    N = ``
    N = null
    N in `AAPL`, `b`
    N not in `AAPL`, `b`
    N in null, `b`
    N icase in `b`, `MSFT`
    N icase not in `b`, `MSFT`
    W icase in `émile`
    W = `a,b,,c`
    W in `a,b,,c`, `MSFT`
    N < `B`
    W = N
    W.contains(`A`)
    N != null && N.endsWith(`L`)
    """,
)

# %% times
check_filters(
    times,
    """
    T = '2024-03-10T07:00:00Z'
    T > '2024-03-10T01:59:59 ET'
    T < '1970-01-01T00:00:00Z'
    T != null
    hourOfDay(T, 'ET', true) == 1
    """,
)

# %% variables
wanted, several, ids, limit = "A", ["A", "C"], [1, 5, 99], 10.0
check_filters(
    trades,
    """
    Sym = wanted
    Sym in several
    Sym not in several
    Id in ids
    Price > limit
    Size < limit * 10
    """,
)

# %% several filters
check(trades.where(["Price > 5", "Sym != `B`"]))
check(trades.where([]))
check(trades.where_one_of(["Price > 20", "Sym = `B`", "isNull(Venue)"]))
check(trades.head(0).where("Sym = `A`"))
check(trades.sort_descending("Price").where("Venue = 2"))

# %% an earlier filter guards a later one
check(words.where(["N != null", "N.length() > 1"]))
check(numbers.where(["Id != 0", "12 % Id == 0"]))

# %% wrong filters
for condition in ["Missing = 1", "Id + 1", "Id >", "12 % Id == 0"]:
    check_raises(trades.where, condition)
