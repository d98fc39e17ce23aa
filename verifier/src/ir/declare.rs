//! The `ops!` macro, which declares each op once.

/// How many values a field holds, and so what its accessor gives.
#[doc(hidden)]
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
        #[inline]
        fn values(values: &[Value]) -> Value {
            values[0]
        }
        #[inline]
        fn attr(attr: Option<&Attr>) -> &Attr {
            attr.expect("the verifier checks that a required property is there")
        }
    }

    impl Count for Optional {
        const ARITY: Arity = Arity::Optional;
        type Values<'m> = Option<Value>;
        type Attr<'m> = Option<&'m Attr>;
        #[inline]
        fn values(values: &[Value]) -> Option<Value> {
            values.first().copied()
        }
        #[inline]
        fn attr(attr: Option<&Attr>) -> Option<&Attr> {
            attr
        }
    }

    impl Count for Variadic {
        const ARITY: Arity = Arity::Variadic;
        type Values<'m> = &'m [Value];
        type Attr<'m> = Option<&'m Attr>;
        #[inline]
        fn values(values: &[Value]) -> &[Value] {
            values
        }
        #[inline]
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

/// The position of `name` in `names`.
#[doc(hidden)]
pub const fn position_of(names: &[&str], name: &str) -> usize {
    let mut at = 0;
    while !names[at].eq_ignore_ascii_case(name) {
        at += 1;
    }
    at
}

/// Declares ops, and lists them in the module's `OPS`.
///
/// The block opens with `in DIALECT, after CODES;`, where `CODES` are those of the block that its own
/// codes follow. Each op becomes a view of an [`Op`](crate::ir::Op) with an accessor for each field,
/// `cast`, its `CODE`, and the `DEF` that builds it. The sections come in the order of
/// [`OpDef`](crate::ir::OpDef)'s fields, and each may be left out. A rule takes the op's view, or a
/// plain `Op` if several ops share it.
///
/// What only some versions have is followed by `in` and one of the sets of [`version`](crate::version):
/// an op's name, a field, a clause, a trait, a format or a relation. For a rule, use
/// [`only`](crate::ir::only).
#[macro_export]
macro_rules! ops {
    (@versions) => { $crate::version::ALWAYS };
    (@versions $versions:ident) => { $crate::version::$versions };
    (@fields $($name:ident: $arity:ident($constraint:expr) $(in $versions:ident)?),*) => {
        &[$($crate::ir::Field {
            name: stringify!($name),
            arity: $crate::ir::Arity::$arity,
            constraint: $constraint,
            versions: $crate::ops!(@versions $($versions)?),
        }),*]
    };
    (@properties $($name:ident: $arity:ident($constraint:expr) $(in $versions:ident)?),*) => {
        &[$($crate::ir::Property {
            name: $crate::ir::unraw(stringify!($name)),
            arity: $crate::ir::Arity::$arity,
            constraint: $constraint,
            versions: $crate::ops!(@versions $($versions)?),
        }),*]
    };
    (@accessors $list:ident $read:ident $convert:ident $output:ident $($name:ident $arity:ident)*) => {
        #[allow(dead_code)]
        const $list: &'static [&'static str] = &[$(stringify!($name)),*];

        $(#[doc = concat!("Its `", stringify!($name), "`.")]
        #[inline]
        pub fn $name(self) -> <$crate::ir::arity::$arity as $crate::ir::arity::Count>::$output<'m> {
            let position = const { $crate::ir::position_of(Self::$list, stringify!($name)) };
            <$crate::ir::arity::$arity as $crate::ir::arity::Count>::$convert(self.0.$read(position))
        })*
    };
    (in $dialect:path, after $previous:expr; $(
        $(#[doc = $documentation:literal])*
        $view:ident = $name:literal $(in $versions:ident)? {
            $(operands { $($operand:ident: $operand_arity:ident($operand_constraint:expr) $(in $operand_versions:ident)?),* $(,)? })?
            $(results { $($result:ident: $result_arity:ident($result_constraint:expr) $(in $result_versions:ident)?),* $(,)? })?
            $(properties { $($property:ident: $property_arity:ident($property_constraint:expr) $(in $property_versions:ident)?),* $(,)? })?
            $(clauses [$($clause:ident $(in $clause_versions:ident)?),* $(,)?])?
            $(regions { $($region:ident: $blocks:ident $(in $region_versions:ident)?),* $(,)? })?
            $(successors { $($successor:ident: $successor_arity:ident),* $(,)? })?
            $(traits [$($op_trait:ident $(($argument:expr))? $(in $trait_versions:ident)?),* $(,)?])?
            $(format ($format:expr) $(in $format_versions:ident)?)*
            $(relations { $($target:ident = $derive:ident($source:ident) $summary:literal $(in $relation_versions:ident)?),* $(,)? })?
            $(rules [$($rule:expr),* $(,)?])?
            $(region_rules [$($region_rule:expr),* $(,)?])?
            $(symbol_rules [$($symbol_rule:expr),* $(,)?])?
        }
    )*) => {
        $(
            $(#[doc = $documentation])*
            #[derive(Clone, Copy)]
            #[allow(unreachable_pub)]
            pub struct $view<'m>(pub $crate::ir::Op<'m>);

            impl<'m> std::ops::Deref for $view<'m> {
                type Target = $crate::ir::Op<'m>;
                #[inline]
                fn deref(&self) -> &Self::Target {
                    &self.0
                }
            }

            impl<'m> From<$view<'m>> for $crate::ir::Op<'m> {
                #[inline]
                fn from(view: $view<'m>) -> Self {
                    view.0
                }
            }

            // Fields keep MLIR's names, and each has an accessor whether or not anything calls it.
            #[allow(non_snake_case, dead_code, unreachable_pub, clippy::wrong_self_convention, clippy::self_named_constructors)]
            impl<'m> $view<'m> {
                /// Its number, which serves as a pattern.
                pub const CODE: $crate::ir::OpCode = CODES.at(OpPosition::$view as usize);
                /// Its declaration.
                pub const DEF: &'static $crate::ir::OpDef = {
                    const TRAITS: &[($crate::ir::Trait, $crate::version::Versions)] =
                        &[$($(($crate::ir::Trait::$op_trait $(($argument))?, $crate::ops!(@versions $($trait_versions)?))),*)?];
                    static DEF: $crate::ir::OpDef = $crate::ir::OpDef {
                        code: $view::CODE,
                        name: $name,
                        dialect: &$dialect,
                        versions: $crate::ops!(@versions $($versions)?),
                        documentation: concat!($($documentation, "\n"),*),
                        operands: $crate::ops!(@fields $($($operand: $operand_arity($operand_constraint) $(in $operand_versions)?),*)?),
                        results: $crate::ops!(@fields $($($result: $result_arity($result_constraint) $(in $result_versions)?),*)?),
                        properties: $crate::ops!(@properties $($($property: $property_arity($property_constraint) $(in $property_versions)?),*)?),
                        clauses: &[$($((&$clause, $crate::ops!(@versions $($clause_versions)?))),*)?],
                        regions: &[$($($crate::ir::RegionField { name: stringify!($region), blocks: $crate::ir::Blocks::$blocks, versions: $crate::ops!(@versions $($region_versions)?) }),*)?],
                        successors: &[$($((stringify!($successor), $crate::ir::Arity::$successor_arity)),*)?],
                        traits: TRAITS,
                        trait_bits: $crate::ir::Trait::bits(TRAITS),
                        formats: &[$(($format, $crate::ops!(@versions $($format_versions)?))),*],
                        relations: &[$($($crate::ir::Relation {
                            target: stringify!($target),
                            source: stringify!($source),
                            derive: $derive,
                            summary: $summary,
                            versions: $crate::ops!(@versions $($relation_versions)?),
                        }),*)?],
                        rules: &[$($(|op| $rule($view(op).into())),*)?],
                        region_rules: &[$($(|op| $region_rule($view(op).into())),*)?],
                        symbol_rules: &[$($(|op| $symbol_rule($view(op).into())),*)?],
                        schema: std::sync::OnceLock::new(),
                    };
                    &DEF
                };

                /// This view of `op`, if it is such an op.
                #[inline]
                pub fn cast(op: $crate::ir::Op<'m>) -> Option<Self> {
                    op.is(Self::DEF).then_some(Self(op))
                }

                $($crate::ops! { @accessors OPERANDS operands_at values Values $($operand $operand_arity)* })?
                $($crate::ops! { @accessors RESULTS results_at values Values $($result $result_arity)* })?
                $($crate::ops! { @accessors PROPERTIES property_at attr Attr $($property $property_arity)* })?
                $(
                    const REGIONS: &'static [&'static str] = &[$(stringify!($region)),*];

                    $(#[doc = concat!("Its `", stringify!($region), "`.")]
                    pub fn $region(self) -> $crate::ir::Region {
                        self.0.regions()[const { $crate::ir::position_of(Self::REGIONS, stringify!($region)) }]
                    })*
                )?
            }
        )*

        #[allow(clippy::enum_variant_names)]
        enum OpPosition { $($view),* }

        pub(crate) const CODES: $crate::ir::OpCodes = $previous.next([$($name),*].len());
        pub(crate) static OPS: &[&$crate::ir::OpDef] = &[$($view::DEF),*];
    };
}

/// As [`ops!`], where several ops with commas between them may share one declaration.
#[macro_export]
macro_rules! op_families {
    (in $dialect:path, after $previous:expr; $($($(#[doc = $documentation:literal])* $view:ident = $name:literal $(in $versions:ident)?),+ { $($body:tt)* })*) => {
        $crate::op_families! { @each $dialect, $previous; $([$([$(#[doc = $documentation])* $view = $name $(in $versions)?])+] { $($body)* })* }
    };
    (@each $dialect:path, $previous:expr; $([$([$($head:tt)*])+] $body:tt)*) => {
        $crate::ops! { in $dialect, after $previous; $($($($head)* $body)+)* }
    };
}
