//! The `ops!` macro, which declares each op once.

/// How many values a field holds, and so what its accessor gives.
pub mod arity {
    use crate::ir::{Arity, Attr, Value};

    pub trait Count {
        const ARITY: Arity;
        type Values<'m>;
        type Attr<'m>;
        fn values(values: &[Value]) -> Self::Values<'_>;
        fn attr(attr: Option<&Attr>) -> Self::Attr<'_>;
    }

    pub struct One;
    pub struct Optional;
    pub struct Variadic;

    impl Count for One {
        const ARITY: Arity = Arity::One;
        type Values<'m> = Value;
        type Attr<'m> = &'m Attr;
        fn values(values: &[Value]) -> Value {
            values[0]
        }
        fn attr(attr: Option<&Attr>) -> &Attr {
            attr.expect("the verifier checks that a required property is there")
        }
    }

    impl Count for Optional {
        const ARITY: Arity = Arity::Optional;
        type Values<'m> = Option<Value>;
        type Attr<'m> = Option<&'m Attr>;
        fn values(values: &[Value]) -> Option<Value> {
            values.first().copied()
        }
        fn attr(attr: Option<&Attr>) -> Option<&Attr> {
            attr
        }
    }

    impl Count for Variadic {
        const ARITY: Arity = Arity::Variadic;
        type Values<'m> = &'m [Value];
        type Attr<'m> = Option<&'m Attr>;
        fn values(values: &[Value]) -> &[Value] {
            values
        }
        fn attr(attr: Option<&Attr>) -> Option<&Attr> {
            attr
        }
    }
}

/// The name of an identifier such as `r#type`.
#[doc(hidden)]
pub const fn unraw(identifier: &str) -> &str {
    if let [b'r', b'#', ..] = identifier.as_bytes() {
        identifier.split_at(2).1
    } else {
        identifier
    }
}

/// Declares ops, and lists them in the module's `OPS`.
///
/// The block opens with `after CODES;`, naming the block whose codes its own follow.
/// Each op becomes a view of an [`Op`](crate::ir::Op) with an accessor for each field, `cast`, and
/// the `DEF` that builds it. The sections come in the order below, and each may be left out. A rule
/// takes the op's view, or a plain `Op` if several ops share it.
#[doc(hidden)]
#[macro_export]
macro_rules! ops {
    (@or_empty) => { "" };
    (@or_empty $text:expr) => { $text };
    (@fields $($name:ident: $arity:ident($constraint:expr)),*) => {
        &[$($crate::ir::Field { name: stringify!($name), arity: $crate::ir::Arity::$arity, constraint: $constraint }),*]
    };
    (after $previous:expr; $(
        $(#[doc = $documentation:literal])*
        $view:ident = $name:literal {
            $(operands { $($operand:ident: $operand_arity:ident($operand_constraint:expr)),* $(,)? })?
            $(results { $($result:ident: $result_arity:ident($result_constraint:expr)),* $(,)? })?
            $(properties { $($property:ident: $property_arity:ident($property_constraint:expr)),* $(,)? })?
            $(clauses [$($clause:expr),* $(,)?])?
            $(regions { $($region:ident: $blocks:ident),* $(,)? })?
            $(successors { $($successor:ident: $successor_arity:ident),* $(,)? })?
            $(traits [$($op_trait:ident $(($argument:expr))?),* $(,)?])?
            $(format ($format:expr))?
            $(relations { $($target:ident = $derive:ident($source:ident) $summary:literal),* $(,)? })?
            $(rules [$($rule:expr),* $(,)?])?
            $(region_rules [$($region_rule:expr),* $(,)?])?
            $(symbol_rules [$($symbol_rule:expr),* $(,)?])?
        }
    )*) => {
        $(
            $(#[doc = $documentation])*
            #[derive(Clone, Copy)]
            pub struct $view<'m>(pub $crate::ir::Op<'m>);

            impl<'m> std::ops::Deref for $view<'m> {
                type Target = $crate::ir::Op<'m>;
                fn deref(&self) -> &Self::Target {
                    &self.0
                }
            }

            impl<'m> From<$view<'m>> for $crate::ir::Op<'m> {
                fn from(view: $view<'m>) -> Self {
                    view.0
                }
            }

            // Properties keep MLIR's names, and some of those are in camel case.
            #[allow(non_snake_case, clippy::wrong_self_convention, clippy::self_named_constructors)]
            impl<'m> $view<'m> {
                pub const CODE: $crate::ir::OpCode = CODES.at(OpPosition::$view as usize);
                pub const DEF: &'static $crate::ir::OpDef = {
                    static DEF: $crate::ir::OpDef = $crate::ir::OpDef {
                        code: $view::CODE,
                        name: $name,
                        documentation: concat!($($documentation, "\n"),*),
                        operands: $crate::ops!(@fields $($($operand: $operand_arity($operand_constraint)),*)?),
                        results: $crate::ops!(@fields $($($result: $result_arity($result_constraint)),*)?),
                        properties: &[$($($crate::ir::Property {
                            name: $crate::ir::unraw(stringify!($property)),
                            arity: $crate::ir::Arity::$property_arity,
                            constraint: $property_constraint,
                        }),*)?],
                        clauses: &[$($(&$clause),*)?],
                        regions: &[$($($crate::ir::RegionField { name: stringify!($region), blocks: $crate::ir::Blocks::$blocks }),*)?],
                        successors: &[$($((stringify!($successor), $crate::ir::Arity::$successor_arity)),*)?],
                        traits: &[$($($crate::ir::Trait::$op_trait $(($argument))?),*)?],
                        trait_bits: $crate::ir::Trait::bits(&[$($($crate::ir::Trait::$op_trait $(($argument))?),*)?]),
                        format: $crate::ops!(@or_empty $($format)?),
                        relations: &[$($($crate::ir::Relation {
                            target: stringify!($target),
                            source: stringify!($source),
                            derive: $derive,
                            summary: $summary,
                        }),*)?],
                        rules: &[$($(|op| $rule($view(op).into())),*)?],
                        region_rules: &[$($(|op| $region_rule($view(op).into())),*)?],
                        symbol_rules: &[$($(|op| $symbol_rule($view(op).into())),*)?],
                        schema: std::sync::OnceLock::new(),
                    };
                    &DEF
                };

                #[inline]
                pub fn cast(op: $crate::ir::Op<'m>) -> Option<Self> {
                    op.is(Self::DEF).then_some(Self(op))
                }

                $($(pub fn $operand(self) -> <$crate::ir::arity::$operand_arity as $crate::ir::arity::Count>::Values<'m> {
                    <$crate::ir::arity::$operand_arity as $crate::ir::arity::Count>::values(self.0.operands_named(stringify!($operand)))
                })*)?
                $($(pub fn $result(self) -> <$crate::ir::arity::$result_arity as $crate::ir::arity::Count>::Values<'m> {
                    <$crate::ir::arity::$result_arity as $crate::ir::arity::Count>::values(self.0.results_named(stringify!($result)))
                })*)?
                $($(pub fn $property(self) -> <$crate::ir::arity::$property_arity as $crate::ir::arity::Count>::Attr<'m> {
                    <$crate::ir::arity::$property_arity as $crate::ir::arity::Count>::attr(self.0.attribute(const { $crate::ir::unraw(stringify!($property)) }))
                })*)?
                $($(pub fn $region(self) -> $crate::ir::Region {
                    let at = self.0.def().regions.iter().position(|region| region.name == stringify!($region));
                    self.0.regions()[at.unwrap_or_default()]
                })*)?
            }
        )*

        #[allow(clippy::enum_variant_names)]
        enum OpPosition { $($view),* }

        pub const CODES: $crate::ir::OpCodes = $previous.next([$($name),*].len());
        pub static OPS: &[&$crate::ir::OpDef] = &[$($view::DEF),*];
    };
}

/// As [`ops!`], where several ops with commas between them may share one declaration.
#[doc(hidden)]
#[macro_export]
macro_rules! op_families {
    (after $previous:expr; $($($(#[doc = $documentation:literal])* $view:ident = $name:literal),+ { $($body:tt)* })*) => {
        $crate::op_families! { @each $previous; $([$([$(#[doc = $documentation])* $view = $name])+] { $($body)* })* }
    };
    (@each $previous:expr; $([$([$($head:tt)*])+] $body:tt)*) => {
        $crate::ops! { after $previous; $($($($head)* $body)+)* }
    };
}
