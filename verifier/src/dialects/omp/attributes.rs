//! The dialect's enumerations, and its constraints on types and attributes.

use crate::dialects::llvm;
use crate::ir::constraints::{BOOL_ATTR, I64_ATTR, attributes, defaulted, is_array, types};
use crate::ir::{
    Attr, AttrConstraint, AttrKind, AttrSyntax, EnumDef, EnumSyntax, Parametric, SINCE_22,
    Signedness, Type, TypeConstraint, TypeKind,
};

macro_rules! enumerations {
    ($($def:ident = $name:literal $syntax:ident $(joined by $separator:literal)? $(titled $title:literal)? [$($case:literal = $value:literal $(in $versions:ident)?),+];)*) => {
        $(#[doc = concat!("The cases of `#", $name, "`.")]
        #[allow(unreachable_pub)]
        pub static $def: EnumDef = EnumDef {
            limited: &[$($(($case, crate::version::$versions),)?)+],
            separator: $crate::diagnostics!(@optional $($separator)?),
            titles: $crate::diagnostics!(@optional $((concat!("::mlir::omp::", $title), concat!($title, "Attr")))?),
            ..EnumDef::new($name, EnumSyntax::$syntax, &[$(($case, $value)),+])
        };)*

        pub(super) static ENUMERATIONS: &[&EnumDef] = &[$(&$def),*];
    };
}

enumerations! {
    BIND_KIND = "omp.bindkind" Bare ["parallel" = 0, "teams" = 1, "thread" = 2];
    CANCELLED_CONSTRUCT = "omp.cancellationconstructtype" Bare ["parallel" = 0, "loop" = 1, "sections" = 2, "taskgroup" = 3];
    CAPTURE_CLAUSE = "omp.capture_clause" Parenthesized titled "DeclareTargetCaptureClause" ["none" = 3 in SINCE_22, "to" = 0, "link" = 1, "enter" = 2];
    CAPTURE_KIND = "omp.variable_capture_kind" Parenthesized ["This" = 0, "ByRef" = 1, "ByCopy" = 2, "VLAType" = 3];
    DATA_SHARING = "omp.data_sharing_type" Braced titled "DataSharingClauseType" ["private" = 0, "firstprivate" = 1];
    DEVICE_TYPE = "omp.device_type" Parenthesized titled "DeclareTargetDeviceType" ["any" = 0, "host" = 1, "nohost" = 2];
    DOACROSS_KIND = "omp.clause_depend" Parenthesized titled "ClauseDepend" ["dependsource" = 0, "dependsink" = 1];
    GRAINSIZE_TYPE = "omp.grainsizetype" Bare ["strict" = 0];
    MAP_FLAGS = "omp.clause_map_flags" Bare joined by "|" titled "ClauseMapFlags" [
        "none" = 0, "storage" = 0x1_0000, "to" = 0x1, "from" = 0x2, "always" = 0x4, "del" = 0x8, "return_param" = 0x40, "priv" = 0x80,
        "literal" = 0x100, "implicit" = 0x200, "close" = 0x400, "present" = 0x1000, "ompx_hold" = 0x2000, "attach" = 0x4000,
        "attach_always" = 0x2_0000, "attach_none" = 0x4_0000, "attach_auto" = 0x8_0000, "ref_ptr" = 0x10_0000, "ref_ptee" = 0x20_0000,
        "ref_ptr_ptee" = 0x40_0000, "is_device_ptr" = 0x80_0000
    ];
    MEMORY_ORDER_KIND = "omp.memoryorderkind" Bare ["seq_cst" = 0, "acq_rel" = 1, "acquire" = 2, "release" = 3, "relaxed" = 4];
    NUM_TASKS_TYPE = "omp.numtaskstype" Bare ["strict" = 0];
    ORDER_KIND = "omp.orderkind" Bare ["concurrent" = 1];
    ORDER_MODIFIER = "omp.order_mod" Bare ["reproducible" = 0, "unconstrained" = 1];
    PROC_BIND_KIND = "omp.procbindkind" Bare ["primary" = 0, "master" = 1, "close" = 2, "spread" = 3];
    REDUCTION_MODIFIER = "omp.reduction_modifier" Parenthesized ["defaultmod" = 0, "inscan" = 1, "task" = 2];
    REQUIREMENTS = "omp.clause_requires" Bare joined by "|" ["none" = 0, "reverse_offload" = 1, "unified_address" = 2, "unified_shared_memory" = 4, "dynamic_allocators" = 8];
    SCHEDULE_KIND = "omp.schedulekind" Bare ["static" = 0, "dynamic" = 1, "guided" = 2, "auto" = 3, "runtime" = 4];
    SCHEDULE_MODIFIER = "omp.sched_mod" Bare ["none" = 0, "monotonic" = 1, "nonmonotonic" = 2, "simd" = 3];
    TASK_DEPEND_KIND = "omp.clause_task_depend" Parenthesized ["taskdependin" = 0, "taskdependout" = 1, "taskdependinout" = 2, "taskdependmutexinoutset" = 3, "taskdependinoutset" = 4];
}

pub(super) static MAP_BOUNDS_TYPE: Parametric = Parametric::plain("omp.map_bounds_ty");

pub(super) static CLI_TYPE: Parametric = Parametric::plain("omp.cli");

fn is_cli(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Dialect(known, _) if **known == CLI_TYPE)
}

pub(super) fn cli_type() -> Type {
    Type::new(TypeKind::Dialect(&CLI_TYPE, Vec::new()))
}

pub(super) fn map_bounds_type() -> Type {
    Type::new(TypeKind::Dialect(&MAP_BOUNDS_TYPE, Vec::new()))
}

pub(super) fn is_pointer_like(ty: Type) -> bool {
    llvm::is_pointer(ty) || ty.is_memref() && ty.is_ranked()
}

/// What a pointer-like type points at; an `!llvm.ptr` does not say.
pub(super) fn pointee(ty: Type) -> Option<Type> {
    ty.is_memref().then(|| ty.element())
}

pub(super) const POINTER_LIKE: TypeConstraint = TypeConstraint {
    is_interface: true,
    ..types("OpenMP-compatible variable type", is_pointer_like).of_class(is_pointer_like)
};
pub(super) const INTEGER: TypeConstraint =
    types("integer", Type::is_integer).of_class(Type::is_integer);
pub(super) const ANY_INTEGER_OR_INDEX: TypeConstraint =
    types("integer or index", |ty| ty.is_integer() || ty.is_index());
pub(super) const STEP: TypeConstraint = TypeConstraint {
    only: Some(Type::I32),
    ..types("32-bit signless integer", |ty| ty == Type::I32)
};
pub(super) const MAP_BOUNDS: TypeConstraint = types(
    "Type for representing omp map clause bounds information",
    |ty| ty == map_bounds_type(),
);

pub(super) const CLI: TypeConstraint = types(
    "Type for representing a reference to a canonical loop",
    is_cli,
);
pub(super) const I64: TypeConstraint = TypeConstraint {
    only: Some(Type::I64),
    ..types("64-bit signless integer", |ty| ty == Type::I64).of_class(Type::is_integer)
};

fn as_i64(attr: &Attr) -> Option<i64> {
    attr.as_integer().filter(|_| attr.ty() == Some(Type::I64))
}

fn is_array_of(attr: &Attr, accepts: impl Fn(&Attr) -> bool) -> bool {
    attr.as_array()
        .is_some_and(|elements| elements.iter().all(accepts))
}

fn is_i64_list(attr: &Attr) -> bool {
    is_array_of(attr, |element| as_i64(element).is_some())
}

pub(super) fn map_type_storage() -> Type {
    Type::new(TypeKind::Integer(64, Signedness::Unsigned))
}

pub(super) const NOT_NEGATIVE: AttrConstraint = attributes(
    "64-bit signless integer attribute whose minimum value is 0",
    |attr| as_i64(attr).is_some_and(|value| value >= 0),
    I64_ATTR.syntax,
);
pub(super) const POSITIVE: AttrConstraint = attributes(
    "64-bit signless integer attribute whose value is positive",
    |attr| as_i64(attr).is_some_and(|value| value > 0),
    I64_ATTR.syntax,
);
pub(super) const MAP_TYPE: AttrConstraint = attributes(
    "64-bit unsigned integer attribute",
    |attr| attr.as_integer().is_some() && attr.ty() == Some(map_type_storage()),
    AttrSyntax::Plain,
)
.of_class(|attr| attr.as_integer().is_some())
.except(&[(SINCE_22, MAP_TYPE_AS_FLAGS)]);
/// The flags are stored as the number that MLIR 20 writes.
const MAP_TYPE_AS_FLAGS: AttrConstraint = attributes(
    "Map types and modifiers tied to data maps",
    |attr| attr.as_integer().is_some() && attr.ty() == Some(map_type_storage()),
    AttrSyntax::Plain,
)
.of_class(|attr| MAP_FLAGS.value_in(attr).is_some())
.required();
pub(super) const LOOP_COUNT: AttrConstraint = attributes(
    "64-bit signless integer attribute whose minimum value is 1",
    POSITIVE.accepts,
    I64_ATTR.syntax,
);
pub(super) const LIST: AttrConstraint = attributes("array attribute", is_array, AttrSyntax::Plain);
// MLIR has no summary for this one.
pub(super) const ATOMIC_CONTROL: AttrConstraint = attributes(
    "",
    |attr| matches!(attr.kind(), AttrKind::Dialect(known, _) if known.name == "omp.atomic_control"),
    AttrSyntax::Plain,
);
/// An op in a capture may not have even the default, so it is never supplied.
pub(super) const HINT_BITS: AttrConstraint = AttrConstraint {
    shows_default: false,
    ..defaulted(I64_ATTR, || Attr::integer(Type::I64, 0))
};
pub(super) const FALSE_BY_DEFAULT: AttrConstraint = defaulted(BOOL_ATTR, || Attr::boolean(false));
pub(super) const I64_LIST: AttrConstraint = attributes(
    "64-bit integer array attribute",
    is_i64_list,
    AttrSyntax::Plain,
)
.of_class(is_array);
pub(super) const I64_LISTS: AttrConstraint = attributes(
    "Array of 64-bit integer array attributes",
    |attr| is_array_of(attr, is_i64_list),
    AttrSyntax::Plain,
)
.of_class(is_array);
pub(super) const SYMBOL_LIST: AttrConstraint = attributes(
    "symbol ref array attribute",
    |attr| {
        is_array_of(attr, |element| {
            matches!(element.kind(), AttrKind::Symbol(_))
        })
    },
    AttrSyntax::Plain,
)
.of_class(is_array);
pub(super) const FLAG_LIST: AttrConstraint = attributes(
    "i1 dense array attribute",
    |attr| matches!(*attr.kind(), AttrKind::DenseArray(element, _) if element == Type::I1),
    AttrSyntax::DenseArray(Type::I1),
);
pub(super) const DEPEND_KINDS: AttrConstraint = attributes(
    "depend clause in a target or task construct array",
    |attr| is_array_of(attr, |element| TASK_DEPEND_KIND.value_in(element).is_some()),
    AttrSyntax::Plain,
)
.of_class(is_array);
