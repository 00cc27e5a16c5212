"""Literals, operators, promotion, casts and the rules for nulls."""

# %% literals
check_formulas(
    numbers.head(1),
    r"""
    1
    1L
    3000000000
    -2147483647
    1.5
    1.5f
    2d
    1e3
    .5
    0x1F
    0b101
    017
    1_000
    true
    'a'
    `text`
    ``
    "double quoted"
    `it's`
    `a\tb`
    NULL_INT
    NULL_LONG
    NULL_DOUBLE
    io.deephaven.util.QueryConstants.NULL_FLOAT
    io.deephaven.util.QueryConstants.NULL_CHAR
    MAX_INT
    MIN_LONG
    Double.NaN
    Integer.MAX_VALUE
    Math.PI
    """,
)

# %% every pair of numeric types
pairs = [(a, b) for a in "BSILFD" for b in "BSILFD" if a <= b]
check_formulas(numbers, "\n".join(f"{a} {op} {b}" for op in ["+", "*", "/", "=="] for a, b in pairs))
check_formulas(numbers.where("Id != 3"), "\n".join(f"{a} < {b}" for a, b in pairs))  # without -0.0 against 0

# %% arithmetic
check_formulas(
    numbers,
    """
    I - L
    D - F
    B - S
    I + 1
    L - 1
    I * 2L
    I * 0.5f
    I / 2
    I / 0
    7 / 2
    D / 0
    I % 3
    L % -4
    D % 2
    F % 0
    I % 2.5
    -I
    -D
    C + 1
    C - 'a'
    I * 0
    D * 0
    D - D
    D + 0
    I + NULL_INT
    1 + 2 * Id - 6 / 4 % 2
    (1 + Id) * (2 - Id)
    Id - 1 - 2
    Id - -1
    """,
)

# %% bits
check_formulas(
    numbers,
    """
    I & 6
    I | S
    L ^ I
    B & B
    """,
)

# %% comparisons
check_formulas(
    numbers,
    """
    I < 5
    I <= 7
    I > 5
    I >= NULL_INT
    I != 7
    I == NULL_INT
    I == null
    D != null
    D > 0
    D >= 0.1
    D <= D
    D != D
    D == 0
    F == 0.1
    F == 0.1f
    D > Double.NaN
    D < Double.NaN
    L == 7.0
    L > 9007199254740992.0
    C == 'a'
    C > 'Z'
    C < 98
    P == Q
    P != true
    P == null
    """,
)

# %% logic
check_formulas(
    numbers,
    """
    I > 0 && D > 0
    I > 0 || D > 0
    !(I > 0)
    Id > 7 || Id > 1 && Id < 4
    !P
    !isNull(P) && P
    isNull(P) || P
    Id != 0 && 10 % Id == 0
    """,
)

# %% ternaries
check_formulas(
    numbers,
    """
    Id > 4 ? I : 0
    Id > 4 ? I : L
    Id > 4 ? I : D
    Id > 4 ? 1 : 2.5
    Id > 4 ? F : D
    Id > 4 ? null : I
    Id > 4 ? D : null
    Id > 4 ? NULL_INT : Id
    Id > 4 ? `high` : null
    Id > 4 ? 'x' : C
    Id > 4 ? P : Q
    isNull(I) ? -1 : I * 2
    Id < 3 ? `low` : Id < 6 ? `mid` : `high`
    Id == 0 ? 0 : 10 % Id
    """,
)

# %% casts between numeric types
targets = ["byte", "short", "int", "long", "float", "double"]
check_formulas(numbers, "\n".join(f"({target}){name}" for target in targets for name in "BSILFD"))

# %% other casts
check_formulas(
    numbers,
    """
    (char)(65 + Id)
    (int)C
    (double)C
    (int)(Id / 2)
    (int)Id / 2
    (int)-2.7
    (long)1e19
    (int)-D
    (String)`x`
    (double)NULL_INT
    """,
)

# %% row positions and neighbours
check_formulas(
    numbers.where("Id != 3").flatten(),
    """
    i
    ii
    i * 2 + ii
    I_[i - 1]
    D_[ii + 1]
    L_[i - 2] + L
    C_[i - 1]
    P_[i - 1]
    Id_[0]
    Id_[100]
    Id_[8 - i]
    Id_.size()
    """,
)

# %% neighbours skip the rows that a filter dropped
check(numbers.where("Id != 3").update(["Before = I_[i - 1]", "Mirror = Id_[8 - i]"]))

# %% row keys
check(numbers.where("Id % 3 == 0").update("K = k").view("K"))

# %% neighbours follow the sort order
check_formulas(
    trades.sort_descending("Size"),
    """
    i
    Id_[i - 1]
    Sym_[i + 1]
    """,
)

# %% an empty table still has types
check_formulas(
    numbers.head(0),
    """
    I / 2
    B + B
    `a` + I
    I_[i - 1]
    sqrt(F)
    """,
)

# %% wrong formulas
for formula in ["X = Missing", "X = nothing(I)", "X = (I", "X = I +", "X = `open", "X = I && P", "X = I ? 1 : 2"]:
    check_raises(numbers.update, formula)
for formula in ["X = sqrt(`a`)", "X = sqrt()", "X = `a` * 2", "X =", "1X = 1", "X Y = 1", "i = 1", "X = I.length()"]:
    check_raises(numbers.update, formula)

# %% formulas that fail on a row
check_raises(numbers.update, "X = Id % Id")
check_raises(words.update, "X = W.substring(3)")
