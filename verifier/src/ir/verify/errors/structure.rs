//! Mistakes in blocks, regions, branches, dominance and symbols.

use crate::diag::Span;
use crate::ir::{Attr, Type};

crate::diagnostics! {
    /// A block ends with a terminator, so it holds at least that.
    error I0401 EmptyBlock { at: Span }
        message "empty block: expect at least a terminator"
        at at "a block of this op is empty"
        wrong "func.func @f(%x: i32) {\n}"
        right "func.func @f(%x: i32) {\n  return\n}"

    /// A block ends with an op that says where control goes next.
    error I0402 NoTerminator { last: String, at: Span, parent: String }
        message "block with no terminator, has {last}"
        at at "the block ends here"
        help "end it with a branch, or with the op that leaves `{parent}`"
        wrong "func.func @f() {\n  %x = arith.constant 1 : i32\n}"
        right "func.func @f() {\n  %x = arith.constant 1 : i32\n  return\n}"

    /// Nothing follows a terminator in its block.
    error I0403 TerminatorInMiddle { at: Span, next: Option<Span> }
        message "op must be the last operation in the parent block"
        at at
        label next "this comes after it"
        wrong "func.func @f() {\n  return\n  return\n}"
        right "func.func @f() {\n  return\n}"

    /// Nothing follows a branch in its block.
    error I0404 BranchInMiddle { at: Span }
        message "operation with block successors must terminate its parent block"
        at at
        wrong "func.func @f() {\n  cf.br ^next\n  return\n^next:\n  return\n}"
        right "func.func @f() {\n  cf.br ^next\n^next:\n  return\n}"

    /// Control enters a region at its first block, and only from outside. A loop needs a second block.
    error I0405 EntryHasPredecessor { at: Span, branch: Span }
        message "entry block of region may not have predecessors"
        at at
        label branch "this goes to the entry block"
        wrong "func.func @f() {\n^entry:\n  cf.br ^entry\n}"
        right "func.func @f() {\n  cf.br ^again\n^again:\n  cf.br ^again\n}"

    /// This op's regions have no branches. `scf.execute_region` can hold several blocks inside one.
    error I0406 ManyBlocks { kind: &'static str, index: usize, at: Span }
        message "op expects {kind}region #{index} to have 0 or 1 blocks"
        at at
        wrong "module {\n^first:\n^second:\n}"
        right "module {\n^first:\n}"

    /// The op's block holds at least its terminator, which only the custom form may leave out.
    error I0407 EmptySingleBlock { at: Span }
        message "op expects a non-empty block"
        at at
        wrong "\"memref.alloca_scope\"() ({\n^entry:\n}) : () -> ()"
        right "memref.alloca_scope {\n}"

    /// Nothing passes values into this op's regions.
    error I0408 RegionHasArguments { region: String, at: Span, argument: Span }
        message "op {region} should have no arguments"
        at at
        label argument "declared here"
        wrong "module {\n^entry(%x: i32):\n}"
        right "module {\n}"

    /// The op has a meaning only directly inside certain others.
    error I0409 WrongParent { choice: &'static str, parents: String, actual: String, at: Span, parent: Option<Span> }
        message "op expects parent op {choice}'{parents}'"
        at at
        label parent "it is directly in this `{actual}`"
        wrong "func.func @f() {\n  scf.yield\n}"
        right "func.func @f() {\n  return\n}"

    /// The op's regions end with one particular terminator.
    error I0410 WrongTerminator { wanted: &'static str, found: String, at: Span, last: Span }
        message "op expects regions to end with '{wanted}', found '{found}'"
        at at
        label last "the region ends here"
        note at "in custom textual format, the absence of terminator implies '{wanted}'"
        wrong "memref.alloca_scope {\n  omp.terminator\n}"
        right "memref.alloca_scope {\n  memref.alloca_scope.return\n}"

    /// A value is defined on every path that leads to its use.
    error I0411 NotDominated { index: usize, place: String, at: Span, written: Span, definition: Span }
        message "operand #{index} does not dominate this use"
        at at
        label written "this may not have been computed yet"
        note definition "operand defined {place}"
        wrong "func.func @f() {\n  %y = arith.addi %x, %x : i32\n  %x = arith.constant 1 : i32\n  return\n}"
        right "func.func @f() {\n  %x = arith.constant 1 : i32\n  %y = arith.addi %x, %x : i32\n  return\n}"

    /// A function or a module captures nothing. Pass the value as an argument, or define it inside.
    error I0412 UsesOutsideValue { at: Span, written: Span, definition: Span, isolated: Span }
        message "op using value defined outside the region"
        at at
        label written "used here"
        label definition "defined here"
        note isolated "required by region isolation constraints"
        wrong "%x = arith.constant 1 : i32\nfunc.func @f() -> i32 {\n  return %x : i32\n}"
        right "func.func @f() -> i32 {\n  %x = arith.constant 1 : i32\n  return %x : i32\n}"

    /// The dialect is known, and declares no op of this name.
    error I0413 UnknownInDialect { name: String, dialect: &'static str, hint: String, at: Span }
        message "unregistered operation '{name}' found in dialect ('{dialect}') that does not allow unknown operations"
        at at
        help "{hint}"
        wrong "%x = \"arith.const\"() <{value = 1 : i32}> : () -> i32"
        right "%x = \"arith.constant\"() <{value = 1 : i32}> : () -> i32"

    /// Each symbol in a module has its own name.
    error I0414 SymbolRedefined { name: String, at: Span, first: Span }
        message "redefinition of symbol named '{name}'"
        at at
        note first "see existing symbol definition here"
        wrong "func.func private @f()\nfunc.func private @f(i32)"
        right "func.func private @f()\nfunc.func private @g(i32)"

    /// A symbol is public, private or nested.
    error I0415 BadVisibility { found: Attr, at: Span }
        message "op visibility expected to be one of [\"public\", \"private\", \"nested\"], but got {found}"
        at at
        wrong "memref.global \"hidden\" @table : memref<f32>"
        right "memref.global \"private\" @table : memref<f32>"

    /// A function without a body is defined elsewhere, so this module cannot offer it to others.
    error I0416 PublicDeclaration { name: String, at: Span }
        message "op symbol declaration cannot have public visibility"
        at at
        help "write `private @{name}`"
        wrong "func.func @f()"
        right "func.func private @f()"

    /// A symbol stands directly in a module, where it can be looked up.
    error I0417 SymbolOutsideTable { at: Span, parent: Span }
        message "op symbol's parent must have the SymbolTable trait"
        at at
        label parent "it is in this op"
        wrong "func.func @f() {\n  func.func private @g()\n  return\n}"
        right "func.func @f() {\n  return\n}\nfunc.func private @g()"

    /// A branch passes one value for each argument of the block that it goes to.
    error I0418 BranchOperandCount { found: usize, successor: usize, wanted: usize, at: Span, arguments: Vec<Span> }
        message "branch has {found} operands for successor #{successor}, but target block has {wanted}"
        at at
        label arguments "an argument of the block"
        wrong "func.func @f() {\n  cf.br ^next\n^next(%x: i32):\n  return\n}"
        right "func.func @f(%y: i32) {\n  cf.br ^next(%y : i32)\n^next(%x: i32):\n  return\n}"

    /// The values that a branch passes have the types of the block's arguments.
    error I0419 BranchOperandType { index: usize, successor: usize, found: Type, wanted: Type, at: Span, written: Span, argument: Span }
        message "type mismatch for bb argument #{index} of successor #{successor}"
        at at
        label written "this is `{found}`"
        label argument "the block takes `{wanted}`"
        wrong "func.func @f(%y: i64) {\n  cf.br ^next(%y : i64)\n^next(%x: i32):\n  return\n}"
        right "func.func @f(%y: i32) {\n  cf.br ^next(%y : i32)\n^next(%x: i32):\n  return\n}"

    /// Values flow into a region, between regions, and out to the op's results. Each step passes as
    /// many as its target takes.
    error I0420 EdgeCount { edge: String, point: Option<Span>, found: usize, wanted: usize, at: Span, source: Span }
        message "op  region control flow edge {edge}: source has {found} operands, but target successor needs {wanted}"
        in SINCE_22 "op along control flow edge {edge}: region branch point has {found} operands, but region successor needs {wanted} inputs"
        at at
        label source "this passes {found} values"
        note point "region branch point"
        wrong "%x = scf.execute_region -> i32 {\n  scf.yield\n}"
        right "%x = scf.execute_region -> i32 {\n  %y = arith.constant 1 : i32\n  scf.yield %y : i32\n}"

    /// Values flow into a region, between regions, and out to the op's results. Each keeps its type.
    error I0421 EdgeType { edge: String, point: Option<Span>, index: usize, found: Type, wanted: Type, at: Span, source: Span }
        message "op  along control flow edge {edge}: source type #{index} '{found}' should match input type #{index} '{wanted}'"
        in SINCE_22 "op along control flow edge {edge}: successor operand type #{index} '{found}' should match successor input type #{index} '{wanted}'"
        at at
        label source "this is `{found}`"
        note point "region branch point"
        wrong "%x = scf.execute_region -> i32 {\n  %y = arith.constant 1 : i64\n  scf.yield %y : i64\n}"
        right "%x = scf.execute_region -> i32 {\n  %y = arith.constant 1 : i32\n  scf.yield %y : i32\n}"

    /// All the ways out of one region pass the same types.
    error I0422 ExitsDiffer { region: usize, at: Span, first: Span, second: Span }
        message "op  along control flow edgefrom Region #{region} to parent results operands mismatch between return-like terminators"
        at at
        label first "one way out"
        label second "this one passes other types"
        wrong "scf.execute_region {\n  %y = arith.constant 1 : i32\n  scf.yield\n^other:\n  scf.yield %y : i32\n}"
        right "scf.execute_region {\n  scf.yield\n^other:\n  scf.yield\n}"
}
