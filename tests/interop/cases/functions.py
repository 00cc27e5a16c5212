"""The built-in functions and the methods of String."""

# %% functions of one number
names = "abs sqrt exp log sin cos tan asin acos atan floor ceil rint isNull isNaN isInf isFinite"
check_formulas(numbers, "\n".join(f"{name}({argument})" for name in names.split() for argument in "ILFD"))
check_formulas(numbers, "round(D)\nround(S)\nround(Id * 0.5f)\nsignum(I)\nsignum(B)\nsignum(Id - 4.0)")

# %% Math of one number
names = "abs sqrt cbrt exp expm1 log log10 log1p sin cos tan sinh cosh tanh floor ceil round rint signum toRadians"
check_formulas(numbers.where("!isNull(D)"), "\n".join(f"Math.{name}(D)" for name in names.split()))

# %% functions of several numbers
check_formulas(
    numbers,
    """
    pow(D, 2)
    pow(I, 0.5)
    pow(2, Id)
    min(I, 3)
    max(I, 3)
    min(D, 1.0)
    max(D, 1.0)
    max(L, 0L)
    abs(B)
    abs(S)
    replaceIfNull(I, 0)
    replaceIfNull(D, 1.5)
    replaceIfNaN(D, 0.0)
    lowerBin(Id, 3)
    upperBin(Id, 3)
    lowerBin(Id - 5, 3)
    lowerBin(Id * 0.7, 0.5)
    isNull(C)
    isNull(P)
    isNull(B)
    """,
)

# %% Math of several numbers
check_formulas(
    numbers,
    """
    Math.max(Id, 4)
    Math.min(Id, 4L)
    Math.max(Id, 4.5)
    Math.abs(Id - 5)
    Math.pow(Id, 2)
    Math.atan2(Id, -2)
    Math.hypot(Id, 4)
    Math.floorDiv(Id - 5, 2)
    Math.floorMod(Id - 5, 3)
    Math.round(Id - 4.5)
    Math.round(Id * 0.5f)
    """,
)

# %% Math of a null int
check_formulas(
    numbers,
    """
    Math.abs(I)
    Math.max(I, 0)
    """,
)

# %% vector math over a wide range
from deephaven import empty_table

check_formulas(
    empty_table(4000).update("X = (ii - 2000) * 0.37"),
    """
    sin(X)
    cos(X)
    sin(X * 1e12)
    cos(X * 1e200)
    exp(X / 2)
    log(X)
    log(X * 1e-310)
    """,
)

# %% random numbers have their types and ranges
check_formulas(
    numbers,
    """
    random() * 0
    random() < 1
    Math.random() >= 0
    randomInt(3, 4)
    randomLong(3, 4)
    randomDouble(1, 2) >= 1
    randomGaussian(5, 0)
    isNull(randomBool())
    """,
)

# %% string methods
check_formulas(
    words,
    """
    W.length()
    W.isEmpty()
    W.isBlank()
    W.toUpperCase()
    W.toLowerCase()
    W.trim()
    W.strip()
    W.contains(`A`)
    W.contains(``)
    W.startsWith(`a`)
    W.endsWith(`L`)
    W.indexOf(`l`)
    W.indexOf('l')
    W.lastIndexOf(`,`)
    W.equals(N)
    W.equalsIgnoreCase(N)
    W.compareTo(`AAPL`)
    W.replace(`A`, `xy`)
    W.replace('A', 'x')
    W.replaceAll(`[aeiou]+`, `_`)
    W.matches(`[A-Z]+`)
    W.concat(`!`)
    W.repeat(2)
    W.isEmpty() ? `` : W.substring(1)
    W.substring(0, Math.min(2, W.length()))
    W.isEmpty() ? '?' : W.charAt(0)
    W.trim().toUpperCase().length()
    """,
)

# %% string operators
check_formulas(
    words,
    """
    W + N
    W + Id
    Id + 1 + W
    W + Id + 1
    W == N
    W != N
    N == null
    N == `AAPL`
    W < N
    N >= `B`
    isNull(N)
    N != null && N.startsWith(`A`)
    N_[i - 1]
    """,
)

# %% numbers as text
check_formulas(
    numbers.where("!isNull(I) && !isNull(L) && !isNull(D) && !isNull(F)"),
    """
    `` + Id
    `` + I
    `` + L
    `` + D
    `` + F
    `` + P
    `` + Id / 3
    `` + Id * 1e7
    `` + Id * 1e-4
    `x` + (char)(65 + Id)
    String.valueOf(Id)
    """,
)

# %% time literals
check_formulas(
    times.head(1),
    """
    '2024-01-02T09:30:00Z'
    '2024-07-02T09:30 ET'
    '2024-01-02T09:30:00.123456789 America/New_York'
    '2024-01-02T09:30:00 UTC'
    'PT1H30M'
    'PT00:00:01.5'
    'PT0.001s'
    '2024-02-29'
    '09:30:15'
    SECOND
    MINUTE
    HOUR
    DAY
    """,
)

# %% time arithmetic
check_formulas(
    times,
    """
    T + 1
    T - MINUTE
    T + 'PT1H'
    T - 'PT1s'
    T - '2024-01-01T00:00:00Z'
    T - T_[i - 1]
    T < '2024-03-10T03:00 ET'
    T == '2024-03-10T03:00 ET'
    T >= T_[i + 1]
    isNull(T)
    Id > 3 ? T : null
    '2024-01-01T00:00:00Z' + ii * SECOND
    now() > T
    epochNanos(T)
    epochNanosToInstant(Id)
    """,
)

# %% time functions
check_formulas(
    times,
    """
    hourOfDay(T, timeZone(`ET`), true)
    hourOfDay(T, timeZone(`ET`), false)
    hourOfDay(T, 'Asia/Kolkata', true)
    hourOfDay(T, 'UTC', false)
    lowerBin(T, MINUTE)
    lowerBin(T, 'PT5m')
    lowerBin(T, HOUR, 30 * MINUTE)
    upperBin(T, SECOND)
    """,
)
