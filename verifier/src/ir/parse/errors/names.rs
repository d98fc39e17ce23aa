//! Mistakes in the names of values, blocks and aliases.

use crate::diag::Span;
use crate::ir::{Attr, Type};

crate::diagnostics! {
    /// Every value that is used is the result of an op or the argument of a block. A name is not
    /// visible outside the region that defines it.
    error I0101 UndefinedValue { name: String, hint: String, at: Span }
        message "use of undeclared SSA value name"
        at at "`{name}` is not defined in any enclosing region"
        help "{hint}"
        wrong "func.func @f(%width: i32) -> i32 {\n  return %widht : i32\n}"
        right "func.func @f(%width: i32) -> i32 {\n  return %width : i32\n}"

    /// A name is defined once, even across nested regions.
    error I0102 ValueRedefined { name: String, at: Span, prior: Span }
        message "redefinition of SSA value '{name}'"
        at at
        note prior "previously defined here"
        wrong "%x = arith.constant 1 : i32\n%x = arith.constant 2 : i32"
        right "%x = arith.constant 1 : i32\n%y = arith.constant 2 : i32"

    /// A value has one type. The type that an op writes for an operand only repeats it, and does
    /// not convert.
    error I0103 UseTypeMismatch { name: String, wanted: Type, actual: Type, at: Span, prior: Span }
        message "use of value '{name}' expects different type than prior uses: '{wanted}' vs '{actual}'"
        at at "used as `{wanted}`, but it is `{actual}`"
        note prior "prior use here"
        wrong "%x = arith.constant 1 : i32\n%y = arith.addi %x, %x : i64"
        right "%x = arith.constant 1 : i32\n%y = arith.addi %x, %x : i32"

    /// A value that is used before its definition must be defined with the type of that use.
    error I0104 DefinitionTypeMismatch { name: String, number: u32, ty: Type, used_as: Type, at: Span, prior: Span }
        message "definition of SSA value '{name}#{number}' has type '{ty}'"
        at at
        note prior "previously used here with type '{used_as}'"
        wrong "%y = arith.addi %x, %x : i64\n%x = arith.constant 1 : i32"
        right "%y = arith.addi %x, %x : i64\n%x = arith.constant 1 : i64"

    /// `%x#n` picks result `n` of those that `%x` names, counting from 0.
    error I0105 BadResultNumber { problem: &'static str, at: Span }
        message "{problem}"
        at at
        wrong "%x:2 = \"test.pair\"() : () -> (i32, i32)\n%y = arith.addi %x#1, %x#2 : i32"
        right "%x:2 = \"test.pair\"() : () -> (i32, i32)\n%y = arith.addi %x#0, %x#1 : i32"

    /// An argument of a region cannot take a name that is visible around the region.
    error I0106 ArgumentInUse { name: String, at: Span, prior: Span }
        message "region entry argument '{name}' is already in use"
        at at
        note prior "previously referenced here"
        wrong "func.func @f(%x: i32, %x: i32) {\n  return\n}"
        right "func.func @f(%x: i32, %y: i32) {\n  return\n}"

    /// When an op names the arguments of its region, the first block has no label.
    error I0107 NamedEntryBlock { at: Span }
        message "invalid block name in region with named arguments"
        at at
        wrong "func.func @f(%x: i32) {\n^entry:\n  return\n}"
        right "func.func @f(%x: i32) {\n  return\n}"

    /// A branch goes to a block of the same region.
    error I0108 UndefinedBlock { at: Span }
        message "reference to an undefined block"
        at at "no block of this region has this label"
        wrong "func.func @f() {\n  cf.br ^next\n}"
        right "func.func @f() {\n  cf.br ^next\n^next:\n  return\n}"

    /// Each block of a region has its own label.
    error I0109 BlockRedefined { name: String, at: Span, prior: Span }
        message "redefinition of block '{name}'"
        at at
        label prior "first defined here"
        wrong "func.func @f() {\n  return\n^a:\n  return\n^a:\n  return\n}"
        right "func.func @f() {\n  return\n^a:\n  return\n^b:\n  return\n}"

    /// An alias is defined at the top level, before it is used.
    error I0110 UndefinedAlias { name: String, hint: String, at: Span }
        message "undefined symbol alias id '{name}'"
        at at
        help "{hint}"
        wrong "func.func private @f(!pixel)"
        right "!pixel = i8\nfunc.func private @f(!pixel)"

    /// An alias is defined once.
    error I0111 AliasRedefined { kind: &'static str, name: String, at: Span }
        message "redefinition of {kind} alias id '{name}'"
        at at
        wrong "!pixel = i8\n!pixel = i16"
        right "!pixel = i8\n!wide = i16"

    /// A name with a dot belongs to a dialect, so it cannot be an alias.
    error I0112 AliasWithDot { kind: &'static str, at: Span }
        message "{kind} names with a '.' are reserved for dialect-defined names"
        at at
        wrong "!my.pixel = i8"
        right "!my_pixel = i8"

    /// Aliases that each repeat the one before grow exponentially, and could never be printed.
    error I0113 AliasTooLarge { limit: usize, at: Span }
        message "this alias expands to over {limit} MiB more than the file holds"
        at at
        wrong "#a = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]\n#b = [#a, #a, #a, #a, #a, #a, #a, #a, #a, #a]\n#c = [#b, #b, #b, #b, #b, #b, #b, #b, #b, #b]\n#d = [#c, #c, #c, #c, #c, #c, #c, #c, #c, #c]\n#e = [#d, #d, #d, #d, #d, #d, #d, #d, #d, #d]\n#f = [#e, #e, #e, #e, #e, #e, #e, #e, #e, #e]"
        right "#a = dense<0> : tensor<1600000xi64>"

    /// The alias in an op's `loc(..)` may be defined after the op, but it must be defined.
    error I0114 UndefinedLocation { at: Span }
        message "operation location alias was never defined"
        at at
        wrong "\"test.marker\"() : () -> () loc(#here)"
        right "\"test.marker\"() : () -> () loc(#here)\n#here = loc(\"a.c\":1:2)"

    /// An alias inside `loc(..)` stands for a location.
    error I0115 NotALocation { problem: String, at: Span }
        message "expected {problem}"
        at at
        wrong "#here = 1\n\"test.marker\"() : () -> () loc(#here)"
        right "#here = loc(unknown)\n\"test.marker\"() : () -> () loc(#here)"

    /// Each dimension and symbol of an affine map has its own name.
    error I0116 AffineRedefinition { name: String, at: Span }
        message "redefinition of identifier '{name}'"
        at at
        wrong "#map = affine_map<(i, i) -> (i)>"
        right "#map = affine_map<(i, j) -> (i)>"

    /// A dictionary has one value for each name.
    error I0117 DuplicateKey { name: String, at: Span }
        message "duplicate key '{name}' in dictionary attribute"
        at at
        wrong "#options = {size = 1, size = 2}"
        right "#options = {size = 1, count = 2}"

    /// Every `distinct` attribute with one number is the same attribute.
    error I0118 DistinctMismatch { previous: Attr, at: Span }
        message "referenced attribute does not match previous definition: {previous}"
        at at
        wrong "#both = [distinct[0]<1>, distinct[0]<2>]"
        right "#both = [distinct[0]<1>, distinct[1]<2>]"
}
