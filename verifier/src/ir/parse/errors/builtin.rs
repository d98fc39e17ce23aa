//! Mistakes in types and attributes.

use crate::diag::Span;
use crate::ir::Type;

crate::diagnostics! {
    /// An integer type's width fits in 24 bits.
    error I0201 IntegerTooWide { problem: String, limit: u32, at: Span }
        message "{problem}"
        at at
        help "the widest is `i{limit}`"
        wrong "!word = i99999999"
        right "!word = i64"

    /// Each container takes only some types as its elements.
    error I0202 BadElementType { problem: String, allowed: &'static str, at: Span }
        message "{problem}"
        at at
        help "it can hold {allowed}"
        wrong "!rows = vector<2xvector<4xf32>>"
        right "!rows = vector<2x4xf32>"

    /// A shape is sizes that each end with `x`. A size is a 64-bit number, `?` in a tensor or a
    /// memref, or `[4]` in a vector for a multiple of 4 that the machine chooses.
    error I0203 BadShape { problem: String, at: Span }
        message "{problem}"
        at at
        wrong "!lanes = vector<[4xf32>"
        right "!lanes = vector<[4]xf32>"

    /// A vector has at least one lane. One with no dimensions, `vector<f32>`, has exactly one.
    error I0204 EmptyVector { sizes: String, at: Span }
        message "vector types must have positive constant sizes but got {sizes}"
        at at
        wrong "!lanes = vector<0xf32>"
        right "!lanes = vector<f32>"

    /// After its element, a ranked memref may have a layout with as many dimensions as it has, and
    /// then any memref may have one memory space. Only a ranked tensor may have an encoding.
    error I0205 BadLayout { problem: String, at: Span }
        message "{problem}"
        at at
        wrong "!image = memref<4x4xf32, strided<[1]>>"
        right "!image = memref<4x4xf32, strided<[4, 1]>>"

    /// A literal must suit its type. A hexadecimal float gives the value's bits, sign included.
    error I0206 BadNumber { problem: &'static str, at: Span }
        message "{problem}"
        at at
        wrong "#count = -1 : ui8"
        right "#count = -1 : si8"

    /// An integer literal must fit its type. A signless type takes both signed and unsigned values.
    error I0207 IntegerOutOfRange { place: &'static str, ty: Type, at: Span }
        message "integer constant out of range{place}"
        at at "does not fit `{ty}`"
        wrong "#count = 256 : i8"
        right "#count = 255 : i8"

    /// A float literal has a decimal point.
    error I0208 IntegerForFloat { at: Span, end: Span, dot: String }
        message "unexpected decimal integer literal for a floating point value"
        at at
        note at "add a trailing dot to make the literal a float"
        fix end dot
        wrong "%x = arith.constant 1 : f32"
        right "%x = arith.constant 1.0 : f32"

    /// A literal with a decimal point has a float type.
    error I0209 FloatForOtherType { ty: Type, at: Span, literal: Span }
        message "floating point value not valid for specified type"
        at at
        label literal "this is not a value of `{ty}`"
        wrong "%x = arith.constant 1.0 : i32"
        right "%x = arith.constant 1 : i32"

    /// The elements of `dense`, `sparse` and `array` are literals of the element type, in lists
    /// that are equally long, and the type has a static shape.
    error I0210 BadElements { problem: String, at: Span }
        message "{problem}"
        at at
        wrong "#table = dense<[1, 2.5]> : vector<2xi32>"
        right "#table = dense<[1, 2]> : vector<2xi32>"

    /// The nested lists have the shape of the type. One element without brackets fills any shape.
    error I0211 ElementsShape { found: String, wanted: String, at: Span, elements: Span }
        message "inferred shape of elements literal ([{found}]) does not match type ([{wanted}])"
        at at
        label elements "these have the shape [{found}]"
        wrong "#table = dense<[1, 2]> : vector<4xi32>"
        right "#table = dense<[1, 2, 3, 4]> : vector<4xi32>"

    /// An affine expression adds dimensions, symbols and constants. It multiplies, divides and takes
    /// remainders only by expressions without dimensions.
    error I0212 BadAffine { problem: &'static str, at: Span }
        message "{problem}"
        at at
        wrong "#map = affine_map<(i, j) -> (i * j)>"
        right "#map = affine_map<(i)[n] -> (i * n)>"

    /// The brackets in the body of a dialect's type or attribute must pair up.
    error I0213 Unbalanced { bracket: char, at: Span }
        message "unbalanced '{bracket}' character in pretty dialect name"
        at at
        wrong "!handle = !test.handle<[1>"
        right "!handle = !test.handle<[1]>"

    /// A type or an attribute of an unknown dialect is accepted only on request.
    error I0214 UnregisteredSymbol { text: String, kind: &'static str, at: Span }
        message "`{text}` {kind} created with unregistered dialect. If this is intended, please call allowUnregisteredDialects() on the MLIRContext, or use -allow-unregistered-dialect with the MLIR opt tool used"
        at at
        wrong "!handle = !mine.handle"
        right "!handle = !test.handle"

    /// The dialect is known, and declares no type or attribute of this name.
    error I0215 UnknownSymbol { kind: &'static str, name: String, dialect: String, original: String, at: Span }
        message "unknown {kind} `{name}` in dialect `{dialect}`"
        also "{original}"
        at at
        wrong "#flags = #arith.fast_math<fast>"
        right "#flags = #arith.fastmath<fast>"
}
