//! The `cf` dialect: branches between blocks.

use crate::ir::constraints::*;

crate::ops! {
    /// Stops the program if the condition is false.
    Assert = "cf.assert" {
        operands { arg: One(I1) }
        properties { msg: One(STRING_ATTR) }
        format ("$arg `,` $msg attr-dict")
    }

    /// Goes to a block.
    Branch = "cf.br" {
        operands { destOperands: Variadic(ANY) }
        successors { dest: One }
        traits [Terminator]
        format ("$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict")
    }

    /// Goes to one of two blocks.
    CondBranch = "cf.cond_br" {
        operands { condition: One(I1), trueDestOperands: Variadic(ANY), falseDestOperands: Variadic(ANY) }
        successors { trueDest: One, falseDest: One }
        traits [AttrSizedOperands, Terminator]
        format ("$condition `,` $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` \
                 $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict")
    }
}
