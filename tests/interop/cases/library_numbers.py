"""Numbers, big numbers, text and colours, beyond the common functions."""

plain = numbers.where("!isNull(I) && !isNull(L) && !isNull(D) && !isNull(F) && !isNull(C)")

# %% numeric functions
names = "cbrt cosh sinh tanh expm1 log10 log1p toDegrees toRadians ulp nextUp nextDown getExponent"
check_formulas(
    numbers,
    "\n".join(f"{name}({x})" for name in names.split() for x in ["D", "Id * 0.3f"] if "f" not in x or name[0] in "ung"),
)
check_formulas(
    numbers,
    """
    acos(1 - Id * 1e-9)
    asin(1 - Id * 1e-9)
    atan2(D, 2.0)
    hypot(I, I)
    scalb(D, 2)
    nextAfter(D, 0.0)
    IEEEremainder(D, 2.0)
    copySign(I, -1)
    copySign(S, S)
    copySign(F, -1f)
    copySign(2.0, D)
    compare(I, 7)
    compare(D, 1.0)
    clamp(D, 0.5, 3.0)
    clamp(I, -2, 5)
    clamp(B, (byte)0, (byte)9)
    floorDiv(I, 3)
    floorMod(L, -3L)
    floorDiv(B, (byte)3)
    lowerBin(S, (short)10)
    upperBin(Id, 4, 1)
    lowerBin(D, 2.0, 0.5)
    max(B, B)
    min(C, 'b')
    abs(C)
    inRange(D, 0.1, 7.0)
    inRange(`a` + Id, `a2`, `a4`)
    replaceIfNonFinite(D, 1.0)
    replaceIfNullNaN(F, 1f)
    addExact(Id, 1)
    subtractExact((long)S, 1L)
    multiplyExact(S, (short)1)
    negateExact(I)
    incrementExact(Id)
    decrementExact((long)I)
    toIntExact((long)I)
    toShortExact((int)S)
    toByteExact(Id)
    castInt(S)
    castInt(L, false)
    castLong(I)
    castDouble(I)
    intCast(D)
    doubleCast(L)
    plus(I, 1)
    minus(D, 1)
    multiply(I, L)
    divide(I, 2)
    remainder(I, 3)
    negate(I)
    eq(I, 7)
    less(I, 7)
    greaterEquals(L, I)
    binaryAnd(I, 6)
    xor(I, 6)
    P & Q
    P | Q
    P ^ Q
    (Integer)I
    (java.lang.Double)D
    """,
)

# %% overflow is refused
for formula in [
    "addExact(I, 1)",
    "multiplyExact(L, 2L)",
    "toIntExact(L)",
    "castInt(L)",
    "castDouble(L)",
    "clamp(I, 5, 0)",
    "parseInt(`1.5`)",
    "parseDouble(`inf`)",
]:
    check_raises(numbers.update, f"X = {formula}")

# %% Java's classes of numbers
check_formulas(
    plain,
    """
    Integer.compare(I, 7)
    Double.compare(D, 1.0)
    Integer.max(I, 3)
    Long.min(L, 3)
    Integer.sum(I, 1)
    Integer.signum(I)
    Integer.bitCount(I)
    Long.numberOfLeadingZeros(L)
    Integer.numberOfTrailingZeros(I)
    Integer.toBinaryString(I)
    Long.toHexString(L)
    Integer.toOctalString(I)
    Integer.toString(I, 36)
    Double.toString(D)
    Integer.valueOf(I).doubleValue()
    Double.valueOf(D).intValue()
    Double.valueOf(D).isNaN()
    Double.doubleToLongBits(D + 1)
    Float.intBitsToFloat(Id)
    Double.isInfinite(D)
    Math.toIntExact(Id * 1L)
    Math.addExact(Id, 1)
    Math.fma(D, 2, 1)
    parseInt(`-` + Id)
    parseLong(`f` + Id, 16)
    parseByte(`+` + Id)
    parseShort(`` + Id)
    parseUnsignedInt(`400000000` + Id)
    parseUnsignedLong(`1800000000000000000` + Id)
    parseDouble(` ` + D + ` `)
    parseFloat(Id + `e2f`)
    parseBoolean(Id > 2 ? `TRUE` : `no`)
    Character.isDigit(C)
    Character.isLetter(C)
    Character.isUpperCase(C)
    Character.isWhitespace(C)
    Character.toUpperCase(C)
    Character.getNumericValue(C)
    Objects.isNull(P)
    Objects.equals(`a`, `a` + Id)
    new Random(Id).nextInt(10)
    new Random(Id).nextInt(16)
    new Random(Id).nextInt()
    new Random(L).nextLong()
    new Random(Id).nextDouble()
    new Random(Id).nextFloat()
    new Random(Id).nextBoolean()
    new Random(Id).nextGaussian()
    UUID.randomUUID().toString().length()
    System.currentTimeMillis() > 0
    """,
)

# %% big numbers
big = numbers.update(
    ["X = java.math.BigDecimal.valueOf(Id * 1237L - 5005, 3)", "N = java.math.BigInteger.TEN.pow(Id * 3) - 7"]
)
expressions = """
X + X; X - 1; X * 0.1; 2.5f * X; X / 3; X / (X * X); X % 2; -X; X + N; X + I; N + L; N * N; N / 3; N % 7; N * 0.5; -N
X > 0; X == -5.005; N < X; N >= L; X.compareTo(BigDecimal.ONE); (double)X; X.intValue(); N.longValue(); N.doubleValue()
X.add(X); X.subtract(BigDecimal.TEN); X.multiply(X); X.divide(BigDecimal.valueOf(8)); X.remainder(BigDecimal.ONE)
X.pow(3); X.divide(BigDecimal.valueOf(7), 4, RoundingMode.HALF_EVEN); X.divide(BigDecimal.valueOf(7), RoundingMode.UP)
X.divide(BigDecimal.valueOf(7), MathContext.DECIMAL32); X.multiply(X, new MathContext(3))
X.round(new MathContext(2, RoundingMode.FLOOR)); X.abs().sqrt(MathContext.DECIMAL64)
X.setScale(2, RoundingMode.HALF_UP); X.setScale(2, RoundingMode.HALF_DOWN); X.setScale(5)
X.setScale(-1, RoundingMode.CEILING); X.negate(); X.max(BigDecimal.ZERO); X.min(BigDecimal.ZERO); X.signum(); X.scale()
X.precision(); X.unscaledValue(); X.toBigInteger(); X.movePointRight(5); X.movePointLeft(9)
X.movePointLeft(9).toPlainString(); X.movePointRight(5).stripTrailingZeros(); new BigDecimal(Id * 0.1)
BigDecimal.valueOf(Id * 1e6); BigDecimal.valueOf(Id * 1e-4); new BigDecimal(`1.50e` + Id); new BigDecimal(N)
new BigInteger(`-ff` + Id, 16); N.add(N); N.divide(BigInteger.TEN); N.mod(BigInteger.TEN); N.gcd(BigInteger.valueOf(9))
N.pow(2); N.abs().sqrt(); N.shiftLeft(3); N.shiftRight(1); N.and(BigInteger.TEN); N.bitLength(); N.toString(16)
N.max(BigInteger.TEN); N.signum(); String.format(`%,.2f %,d`, X, N)
"""
for name in ["BigDecimal", "BigInteger", "RoundingMode", "MathContext"]:
    expressions = expressions.replace(name, f"java.math.{name}").replace("tojava.math.", "to")
check_formulas(big, "\n".join(f"`` + ({x})" for x in expressions.strip().replace("\n", "; ").split("; ")))

# %% more methods of String
check_formulas(
    words,
    r"""
    W.startsWith(`A`, 1)
    W.indexOf(`A`, 1)
    W.lastIndexOf(`,`, 3)
    W.lastIndexOf('A', 0)
    W.compareToIgnoreCase(`b`)
    W.compareTo(`Émilie`)
    W.hashCode()
    (W + `\ud83d\ude00`).hashCode()
    (W + `\ud83d\ude00`).codePointAt(W.length())
    W.stripLeading()
    W.stripTrailing()
    W.contentEquals(`AAPL`)
    new String(W.toCharArray())
    W.getBytes().length
    String.join(`-`, W, N)
    String.join(`-`, W.split(`,`))
    `%s!`.formatted(W)
    String.format(`%8s|%-8S|%.2s|%b|%%|%2$s%n`, W, N, W, N)
    """,
)

# %% formats
check_formulas(
    plain.update("X = (Id - 3) * 1234.565"),
    """
    String.format(`%d %5d %-5d| %05d %,d %+d %(d % d`, I, Id, Id, -Id, L, Id, -Id, Id)
    String.format(`%x %X %o %08x %c`, I, L, I, Id, C)
    String.format(`%f %.2f %.0f %,12.1f %-9.3f| %+010.2f %(.2f`, X, X, X, X, X, X, X)
    String.format(`%e %.2E %g %.3g %10.4g`, X, X, X, X, X / 1e9)
    String.format(`%.2f %8.3f %e %s`, D, F, D, D)
    String.format(`%.2f %.1f %.3f`, 2.675, 0.05, 0.9996)
    """,
)

# %% regular expressions
check_formulas(
    words,
    r"""
    W.matches(`(?i)a+pl`)
    W.matches(`\\p{Upper}{4}`)
    W.matches(`\\p{L}+`)
    W.matches(`[\\w&[,]]*`)
    W.matches(`\\u00c9\\w+|\\s.*\\S\\s`)
    W.matches(`\\Qa,b\\E.*`)
    W.matches(W)
    W.replaceAll(`A*`, `x`)
    W.replaceAll(`.*`, `x`)
    W.replaceAll(`^.`, `x`)
    W.replaceAll(`.$`, `\\$`)
    W.replaceAll(`(\\w)(\\w)`, `$2$1$10`)
    W.replaceAll(`(?<first>A)`, `${first}${first}`)
    W.replaceFirst(`[^A]`, `-`)
    W.split(`,`)
    W.split(`,`, 2)
    W.split(`L`, -1)
    W.split(``)
    W.split(`\\s+`)
    W.split(`A`)
    java.util.regex.Pattern.matches(`A.*`, W)
    java.util.regex.Pattern.compile(`PL?`).matcher(W).find()
    W.matches(java.util.regex.Pattern.quote(`a,b,,c`))
    """,
)

# %% colours
check_formulas(
    numbers.update("Name = Id < 3 ? `red` : Id < 6 ? `#80ff10` : Id < 9 ? `VIVID_PURPLE` : `NO_FORMATTING`"),
    """
    bg(Name)
    fg(Name)
    bgo(Name)
    fgo(Name)
    bgfga(Name)
    toLong(Name)
    bgfg(Name, `BLUE`)
    bgfg(bg(Name), fg(Name))
    bg(RED)
    background(DB_PINK)
    backgroundForeground(RED, GRAY3)
    fg(1, 2, Id)
    bgfga(Id * 25, Id * 25, 7)
    bgfg(1, 2, 3, 4, 5, Id)
    heatmap(D, 0, 10, RED, BLUE)
    heatmap(Id, 1, 8, `YELLOW`, `#102030`)
    heatmapFg(Id, 1, 8, RED, BLUE)
    isBackgroundSelectionOverride(bgo(Name))
    isForegroundSelectionOverride(fg(Name))
    colorRGB(Id, 2, 3).toHex()
    colorHSL(Id * 36, 50, 41).toHex()
    `` + color(`#010203`)
    """,
)
