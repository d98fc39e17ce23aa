//! What a pipeline takes and calls, as C sees it.

use std::fmt;

use sylvite_verifier::diag::Span;

use super::STATUS_WORDS;
use crate::scalar::ScalarType;

/// All that a back end knows of a pipeline, besides its IR.
#[derive(Clone, Debug)]
pub(crate) struct Interface {
    pub name: String,
    pub span: Span,
    /// The signature in the language's own terms, for a comment.
    pub summary: String,
    pub arrays: Vec<ArrayArgument>,
    pub params: Vec<ParamArgument>,
    /// One for each declaration or stage, so a name may come twice.
    pub externs: Vec<Extern>,
}

#[derive(Clone, Debug)]
pub(crate) struct ArrayArgument {
    pub name: String,
    pub span: Span,
    pub element: ScalarType,
    pub rank: usize,
    pub is_output: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct ParamArgument {
    pub name: String,
    pub ty: ScalarType,
}

/// An argument of a pipeline's C function.
#[derive(Clone, Copy)]
pub(crate) struct CArgument<'a> {
    pub name: &'a str,
    pub ty: CType,
    /// Its position among the words of a call.
    pub word: usize,
}

/// A function of the user's that a pipeline calls.
#[derive(Clone, Debug)]
pub(crate) struct Extern {
    pub name: String,
    pub span: Span,
    pub ty: FunctionType,
}

/// The type of a C function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionType {
    pub(crate) parameters: Vec<CType>,
    pub(crate) result: CType,
}

/// The type of an argument or a result of a C function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CType {
    /// A number, a `bool` or a `handle`.
    Scalar(ScalarType),
    /// The address of a descriptor.
    Array,
}

impl Interface {
    /// A call is these many words: the status, the address of each array's descriptor, and then the
    /// bits of each param, extended with zeros.
    pub(crate) fn call_words(&self) -> usize {
        self.param_word(self.params.len())
    }

    pub(crate) fn array_word(&self, array: usize) -> usize {
        STATUS_WORDS + array
    }

    pub(crate) fn param_word(&self, param: usize) -> usize {
        self.array_word(self.arrays.len()) + param
    }

    /// The inputs, then the params, then the outputs. One more argument takes the error.
    pub(crate) fn c_arguments(&self) -> Vec<CArgument<'_>> {
        let arrays = |are_outputs| {
            let all = self.arrays.iter().enumerate();
            all.filter(move |(_, array)| array.is_output == are_outputs)
                .map(|(position, array)| CArgument {
                    name: &array.name,
                    ty: CType::Array,
                    word: self.array_word(position),
                })
        };
        let params = self
            .params
            .iter()
            .enumerate()
            .map(|(position, param)| CArgument {
                name: &param.name,
                ty: CType::Scalar(param.ty),
                word: self.param_word(position),
            });
        arrays(false).chain(params).chain(arrays(true)).collect()
    }
}

impl CType {
    /// The type of the value that is passed.
    pub(crate) fn scalar(self) -> ScalarType {
        match self {
            Self::Scalar(ty) => ty,
            Self::Array => ScalarType::Handle,
        }
    }
}

impl fmt::Display for CType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(ty) => ty.fmt(formatter),
            Self::Array => formatter.write_str("array"),
        }
    }
}

impl fmt::Display for FunctionType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(CType::to_string).collect();
        write!(formatter, "({}) -> {}", parameters.join(", "), self.result)
    }
}
