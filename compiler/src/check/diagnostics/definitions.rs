//! Mistakes in definitions, domains and boundary conditions.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// Every access gives one coordinate for each dimension.
    error D0001 CoordinateCount { at: Span, declared: Span, name: String, expected: String, found: usize, signature: String, advice: String }
        message "`{name}` takes {expected}, but is given {found}"
        at at
        label declared "declared as `{signature}`"
        help "{advice}"
        wrong "func f(x) = image(x)"
        right "func f(x) = image(x, 0)"

    /// A first definition gives a value to every point, so its left side has only new variables.
    /// Updates then change single points, or those of a domain.
    error D0002 NotVariable { at: Span, declared: Option<Span>, found: String, renaming: &'static str }
        message "the left side of a first definition needs a variable, but {found}"
        at at "not a variable"
        label declared "declared here"
        help "{renaming}define every point first, as in `func f(x) = 0`, and make this an update"
        wrong "domain r = 0..8\nfunc f(r) = 1"
        right "domain r = 0..8\nfunc f(x) = 0\nf(r) = 1"

    /// Each variable names one dimension.
    error D0003 RepeatedVariable { at: Span, earlier: Span, name: String }
        message "`{name}` appears twice on the left side"
        at at "again here"
        label earlier "first here"
        help "for a diagonal, use two variables and `select(x == y, ...)`, or an update over a domain"
        wrong "func f(x, x) = 1"
        right "func f(x, y) = select(x == y, 1, 0)"

    /// An output is defined with as many variables as its shape has extents.
    error D0004 DeclaredRank { at: Span, declared: Span, name: String, expected: String, found: usize }
        message "`{name}` is declared with {expected}, but defined with {found}"
        at at
        label declared "declared with {expected}"
        wrong "out(x) = image(x, 0)"
        right "out(x, y) = image(x, y)"

    /// Only an update or a reduction runs over a domain.
    error D0005 DomainInPureDefinition { at: Span, declared: Span, name: String }
        message "the domain `{name}` is used in a first definition, outside any reduction"
        at at
        label declared "declared here"
        help "wrap it in `sum(...)` or another reduction, or make this an update"
        wrong "domain r = 0..8\nfunc f(x) = x + r"
        right "domain r = 0..8\nfunc f(x) = sum(x + r)"

    /// An update is one loop nest, over one domain.
    error D0006 TwoDomains { at: Span, other: Span, first_declared: Span, second_declared: Span, first: String, second: String }
        message "this update uses two domains, `{first}` and `{second}`"
        at at "from `{second}`"
        label other "from `{first}`"
        label first_declared "`{first}` is declared here"
        label second_declared "`{second}` is declared here"
        help "declare one domain with all the ranges, or reduce over one of them: `sum({second}, ...)`"
        wrong "domain r = 0..8; domain s = 0..4\nfunc f(x) = 0\nf(r) += s"
        right "domain r = (0..8, 0..4)\nfunc f(x) = 0\nf(r.x) += r.y"

    /// A reduction finds its domain by itself only when its body uses just one.
    error D0007 AmbiguousReduction { at: Span, one: Span, other: Span, name: &'static str, first: String, second: String }
        message "`{name}` could reduce over `{first}` or over `{second}`"
        at at
        label one "from `{first}`"
        label other "from `{second}`"
        help "state the domain: `{name}({first}, ...)`"
        wrong "domain r = 0..8; domain s = 0..4\nfunc f(x) = sum(r * s)"
        right "domain r = 0..8; domain s = 0..4\nfunc f(x) = sum(sum(r, r * s))"

    /// A reduction runs over a domain, or over a list that has items.
    error D0008 NothingToReduce { at: Span, name: &'static str }
        message "`{name}` has nothing to reduce over"
        at at "no domain is used here"
        help "use a domain in it, state one with `{name}(r, ...)`, or write `{name}(... for d in 0..3)`"
        wrong "func f(x) = sum(x)"
        right "func f(x) = sum(x + d for d in 0..3)"

    /// A domain's axes are `.x`, `.y`, `.z` and `.w`, or `[0]`, `[1]` and so on.
    error D0009 NoSuchAxis { at: Span, declared: Span, name: String, written: String, axes: String, last: usize }
        message "the domain `{name}` has no axis `{name}{written}`"
        at at
        label declared "declared here"
        help "it has {axes}, at positions 0..={last}"
        wrong "domain r = 0..8\nfunc f(x) = sum(r.y)"
        right "domain r = 0..8\nfunc f(x) = sum(r.x)"

    /// Only a domain of one dimension stands for its axis.
    error D0010 BareDomain { at: Span, declared: Span, name: String, axes: String }
        message "the domain `{name}` has several axes, so it is not a value"
        at at
        label declared "declared here"
        help "use one of {axes}"
        wrong "domain r = (0..8, 0..4)\nfunc f(x) = sum(x + r)"
        right "domain r = (0..8, 0..4)\nfunc f(x) = sum(x + r.x)"

    /// The ranges of domains, boundary conditions and loops have two ends.
    error D0011 HalfRange { at: Span, place: String, missing: &'static str, advice: &'static str }
        message "{place} has no {missing}"
        at at
        help "{advice}"
        wrong "func edged = repeat_edge(image, 0.., _)"
        right "func edged = repeat_edge(image, 0..width, _)"

    /// Each value of a variable is updated on its own, in no fixed order. To read a neighbour that
    /// the same update has written, scan with a domain, which has an order.
    error D0012 ShiftedSelfRead { at: Span, left: Span, name: String, variable: String }
        message "this update of `{name}` may read `{name}` only at the same `{variable}`"
        at at "must be `{variable}`"
        label left "`{variable}` is a variable of the update"
        help "for a scan, replace `{variable}` with a domain"
        wrong "func f(x) = x\nf(x) += f(x - 1)"
        right "domain k = 1..8\nfunc f(x) = x\nf(k) += f(k - 1)"

    /// A func has one value at each point, which is the one after its last update.
    error D0013 UpdateAfterUse { at: Span, used: Span, name: String }
        message "`{name}` is updated after another func has used it"
        at at "updated here"
        label used "used here"
        help "move the update up, or copy `{name}` into a new func and update that"
        wrong "func f(x) = x\nfunc g(x) = f(x)\nf(0) = 1"
        right "func f(x) = x\nf(0) = 1\nfunc g(x) = f(x)"

    /// Only funcs and outputs that are written in this language have updates.
    error D0014 NotUpdatable { at: Span, declared: Option<Span>, name: String, found: String, advice: &'static str }
        message "`{name}` is {found}, so it cannot be assigned"
        at at
        label declared "declared here"
        help "{advice}"
        wrong "image(0, 0) = 1"
        right "func copy(x, y) = image(x, y)\ncopy(0, 0) = 1"

    /// `_` stands for the variables that the left side does not name, and no others.
    error D0015 PlaceholderSize { at: Span, left: Span, needs: String, has: String }
        message "`_` stands for more variables here than on the left side"
        at at "expands to {needs}"
        label left "expands to {has}"
        wrong "func f(x) = u8(0)\nf(_) += image(_)"
        right "func f(x) = u8(0)\nf(_) += image(_, 0)"

    /// A store writes all its elements at one point, or does not happen.
    error D0016 UnevenUndef { at: Span, other: Span }
        message "the parts of this store are `undef` under different conditions"
        at at "under this condition"
        label other "and under this one"
        help "a store happens whole or not at all: give the update one `where` clause"
        wrong "func f(x) = (0, 0)\nf(x) = (select(x < 1, 1, undef()), select(x < 2, 1, undef()))"
        right "func f(x) = (0, 0)\nf(x) = (1, 1) where x < 1"

    /// An update that writes every point and reads none makes the definition before it useless.
    warning D0017 HiddenDefinition { at: Span, hidden: Span, name: String }
        message "this update overwrites every point of `{name}` without reading it"
        at at
        label hidden "so this has no effect"
        help "did you mean `+=`? if not, delete the earlier definition"
        wrong "func f(x) = 0\nf(x) = x"
        right "func f(x) = 0\nf(x) += x"

    /// Shapes, domains, regions, preconditions and the arguments of directives are settled before any
    /// loop starts, when only constants, params and extents exist.
    error D0018 NotUniform { at: Span, what: &'static str, found: String, advice: &'static str }
        message "{what} cannot depend on {found}"
        at at "only constants, params and extents may appear here"
        help "{advice}"
        wrong "domain r = 0..image(0, 0)"
        right "domain r = 0..256 where r < i32(image(0, 0))"

    /// A func is defined everywhere. Only inputs and outputs have extents.
    error D0019 NoShape { at: Span, found: String }
        message "{found} has no shape"
        at at
        help "give ranges, as in `repeat_edge(f, 0..width, 0..height)`, or use an input's extents"
        wrong "func f(x) = x\nfunc edged = repeat_edge(f)"
        right "func f(x) = x\nfunc edged = repeat_edge(f, 0..width)"

    /// A func is computed on its own, so it cannot see the variables of the definition that declares it.
    error D0020 ForeignVariable { at: Span }
        message "this variable belongs to another definition"
        at at
        help "give the inner func a variable of its own, and pass this one where it is read"
        wrong "fn shifted(d) { func g(i) = i + d; g(0) }\nfunc f(x) = shifted(x)"
        right "fn shifted(d) { func g(i, e) = i + e; g(0, d) }\nfunc f(x) = shifted(x)"

    /// A buffer's descriptor has room for this many dimensions.
    error D0021 TooManyDimensions { at: Span, rank: usize, limit: usize }
        message "this has {rank} dimensions, and the limit is {limit}"
        at at
        help "merge two dimensions into one"
        wrong "func f(a, b, c, d, e, g, h, i, j) = a"
        right "func f(a, b, c, d, e, g, h, i) = a"

    /// The condition is known at compile time, and every run that reaches it will fail.
    warning D0022 AlwaysFails { at: Span, folded: String }
        message "this required condition is always false"
        at at "folds to `{folded}`"
        wrong "const n = 3\nfunc f(x) = require(n < 2, x, \"too large\")"
        right "const n = 1\nfunc f(x) = require(n < 2, x, \"too large\")"

    /// The elements of a tuple are stored together or not at all.
    warning D0023 UndefSkipsTuple { at: Span, skipped: Span }
        message "where this element is `undef`, the whole tuple is left unwritten"
        at at
        label skipped "this one is not stored there either"
        help "give every element the same condition, or put them in separate funcs"
        wrong "func f(x) = (select(x < 1, 1, undef(i32)), 2)"
        right "func f(x) = (select(x < 1, 1, undef(i32)), select(x < 1, 2, undef(i32)))"

    /// One step of an update writes a point for each argument of its `scatter`s, and takes the
    /// matching argument of each `gather`.
    error D0024 ScatterSizesDiffer { name: &'static str, found: usize, expected: usize, at: Span, first: Span }
        message "this `{name}` has {found} arguments, but the update writes {expected} points"
        at at
        label first "the number is set here"
        help "give every `scatter` and `gather` of an update as many arguments"
        wrong "func f(x) = x; f(scatter(0, 1)) = gather(f(1), f(2), f(0))"
        right "func f(x) = x; f(scatter(0, 1, 2)) = gather(f(1), f(2), f(0))"
}
