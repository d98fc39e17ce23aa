//! Writes schedules as source that parses to the same directives.

use sylvite_verifier::diag::{Sources, Span};

use super::directive::{
    ALIGNMENTS, APIS, Api, Directive, Integer, LoopLevel, MEMORIES, PARTITIONS, Partition,
    Schedule, Slices, Split, Step, TAILS, Tail,
};
use super::{ExprId, Name, Pipeline};

/// One argument of a directive.
enum Word<'a> {
    Name(&'a Name),
    Option(&'static str),
    Options(Vec<&'static str>),
    Number(i32),
    Expr(ExprId),
    Text(Span),
}

impl Step {
    /// The directive's name.
    pub(crate) fn name(&self) -> &'static str {
        self.directive.written().0
    }

    /// The loops, variables and funcs that the directive mentions.
    pub(crate) fn names(&self) -> Vec<&Name> {
        let name = |word| match word {
            Word::Name(name) => Some(name),
            _ => None,
        };
        let words = self.directive.written().1;
        words.into_iter().filter_map(name).collect()
    }
}

impl Directive {
    #[rustfmt::skip]
    fn written(&self) -> (&'static str, Vec<Word<'_>>) {
        use LoopLevel::{Inline, Loop, Root};
        match self {
            Self::Split(Split { old, outer, inner, slices }) => ("split", names([old, outer, inner]).chain(sliced(slices)).collect()),
            Self::Tile(sides) => ("tile", tiling(sides)),
            Self::Fuse { inner, outer, fused } => ("fuse", names([inner, outer, fused]).collect()),
            Self::Rename { old, new } => ("rename", names([old, new]).collect()),
            Self::Reorder(loops) => ("reorder", names(loops).collect()),
            Self::Serial(name) => ("serial", vec![Word::Name(name)]),
            Self::Parallel(name, slices) => ("parallel", names([name]).chain(slices.iter().flat_map(sliced)).collect()),
            Self::Vectorize(name, slices) => ("vectorize", names([name]).chain(slices.iter().flat_map(sliced)).collect()),
            Self::Unroll(name, slices) => ("unroll", names([name]).chain(slices.iter().flat_map(sliced)).collect()),
            Self::Gpu { blocks, threads, api } => {
                let name = if threads.is_empty() { "gpu_blocks" } else if blocks.is_empty() { "gpu_threads" } else { "gpu" };
                (name, names(blocks.iter().chain(threads)).chain(device(*api)).collect())
            }
            Self::GpuTile(sides, api) => ("gpu_tile", tiling(sides).into_iter().chain(device(*api)).collect()),
            Self::GpuSingleThread(api) => ("gpu_single_thread", Vec::from_iter(device(*api))),
            Self::Host(name) => ("host", names(name).collect()),
            Self::Update(index) => ("update", vec![Word::Number(index.value)]),
            Self::Unscheduled => ("unscheduled", Vec::new()),
            Self::Atomic => ("atomic", Vec::new()),
            Self::Partition(loops, policy) => match (policy, loops.len()) {
                (Partition::Never, 0) => ("never_partition_all", Vec::new()),
                (Partition::Always, 0) => ("always_partition_all", Vec::new()),
                (Partition::Never, 2..) => ("never_partition", names(loops).collect()),
                (Partition::Always, 2..) => ("always_partition", names(loops).collect()),
                _ => ("partition", names(loops).chain([Word::Option(spelling(PARTITIONS, *policy))]).collect()),
            },
            Self::Prefetch { source, at, from, distance } => ("prefetch", names([source, at, from]).chain([integer(*distance)]).collect()),
            Self::ComputeWith { leader, innermost, alignments } => {
                let pairs = alignments.iter().flat_map(|(name, chosen)| names(name).chain([Word::Option(spelling(ALIGNMENTS, *chosen))]));
                ("compute_with", names([leader, innermost]).chain(pairs).collect())
            }
            Self::Specialize(condition) => ("specialize", vec![Word::Expr(*condition)]),
            Self::SpecializeFail(message) => ("specialize_fail", vec![Word::Text(message.span)]),
            Self::Rfactor(pairs) => ("rfactor", names(pairs.iter().flatten()).collect()),
            Self::Reduction(skipped) => ("reduction", Vec::from_iter(skipped.map(|count| Word::Number(count.value)))),
            Self::Precompute(variables) => ("precompute", names(variables).collect()),
            Self::Separate(axis, length) => ("separate", names([axis]).chain(length.map(|length| Word::Number(length.value))).collect()),
            Self::CacheWrite => ("cache_write", Vec::new()),
            Self::In(consumers) => ("in", names(consumers.iter().flat_map(|listed| &listed.funcs)).collect()),
            Self::CloneIn(consumers) => ("clone_in", names(&consumers.funcs).collect()),
            Self::ComputeAt(Inline) => ("compute_inline", Vec::new()),
            Self::ComputeAt(Root) => ("compute_root", Vec::new()),
            Self::ComputeAt(Loop(func, name)) => ("compute_at", names([func, name]).collect()),
            Self::StoreAt(Inline) => ("store_at", vec![Word::Option("inline")]),
            Self::StoreAt(Root) => ("store_root", Vec::new()),
            Self::StoreAt(Loop(func, name)) => ("store_at", names([func, name]).collect()),
            Self::HoistStorage(Inline) => ("hoist_storage", vec![Word::Option("inline")]),
            Self::HoistStorage(Root) => ("hoist_storage_root", Vec::new()),
            Self::HoistStorage(Loop(func, name)) => ("hoist_storage", names([func, name]).collect()),
            Self::BoundStorage(variable, size) => ("bound_storage", vec![Word::Name(variable), integer(*size)]),
            Self::BoundExtent(variable, size) => ("bound_extent", vec![Word::Name(variable), integer(*size)]),
            Self::AlignExtent(variable, multiple) => ("align_extent", vec![Word::Name(variable), Word::Number(multiple.value)]),
            Self::StoreIn(memory) => ("store_in", vec![Word::Option(spelling(MEMORIES, *memory))]),
            Self::ReorderStorage(variables) => ("reorder_storage", names(variables).collect()),
            Self::AlignStorage(variable, multiple) => ("align_storage", vec![Word::Name(variable), Word::Number(multiple.value)]),
            Self::FoldStorage(variable, factor) => ("fold_storage", vec![Word::Name(variable), Word::Number(factor.value)]),
            Self::Bound { variable, start, size } => ("bound", vec![Word::Name(variable), integer(*start), integer(*size)]),
            Self::AlignBounds { variable, modulus, remainder } => {
                let numbers = [modulus].into_iter().chain(remainder).map(|number| Word::Number(number.value));
                ("align_bounds", names([variable]).chain(numbers).collect())
            }
            Self::Memoize => ("memoize", Vec::new()),
            Self::DebugToFile(path) => ("debug_to_file", vec![Word::Text(path.span)]),
            Self::Malformed(malformed) => ("?", names(&malformed.names).collect()),
        }
    }
}

fn names<'a>(names: impl IntoIterator<Item = &'a Name>) -> impl Iterator<Item = Word<'a>> {
    names.into_iter().map(Word::Name)
}

fn spelling<T: PartialEq>(options: &[(&'static str, T)], chosen: T) -> &'static str {
    let found = options.iter().find(|(_, option)| *option == chosen);
    found.expect("every option has a word").0
}

fn integer<'a>(integer: Integer) -> Word<'a> {
    match integer {
        Integer::Constant(constant) => Word::Number(constant.value),
        Integer::Dynamic(expr) => Word::Expr(expr),
    }
}

fn device<'a>(api: Api) -> Option<Word<'a>> {
    api.map(|(api, _)| Word::Option(spelling(APIS, Some(api))))
}

fn sliced(slices: &Slices) -> impl Iterator<Item = Word<'_>> {
    let tail = slices
        .tail
        .map(|(tail, _)| Word::Option(spelling(TAILS, tail)));
    [integer(slices.factor)].into_iter().chain(tail)
}

fn tiling(sides: &[Split]) -> Vec<Word<'_>> {
    let mut words: Vec<Word<'_>> = names(sides.iter().map(|side| &side.old)).collect();
    if sides.iter().any(|side| side.outer.text != side.old.text) {
        words.extend(names(sides.iter().map(|side| &side.outer)));
    }
    words.extend(names(sides.iter().map(|side| &side.inner)));
    words.extend(sides.iter().map(|side| integer(side.slices.factor)));
    let tail = |side: &Split| spelling(TAILS, side.slices.tail.map_or(Tail::Guard, |tail| tail.0));
    let tails: Vec<_> = sides.iter().map(tail).collect();
    if tails.iter().any(|&other| other != tails[0]) {
        words.push(Word::Options(tails));
    } else if sides[0].slices.tail.is_some() {
        words.push(Word::Option(tails[0]));
    }
    words
}

impl Schedule {
    /// A `schedule` block to paste into `pipeline`. No directive may be malformed.
    pub(crate) fn source_text(&self, pipeline: &Pipeline, sources: &Sources) -> String {
        let word_text = |word| match word {
            Word::Name(name) => name.text.clone(),
            Word::Option(option) => option.to_owned(),
            Word::Options(options) => format!("[{}]", options.join(", ")),
            Word::Number(number) => number.to_string(),
            Word::Expr(expr) => match pipeline.constant(expr) {
                Some(value) => value.to_string(),
                None => sources.snippet(pipeline[expr].span).to_owned(),
            },
            Word::Text(span) => sources.snippet(span).to_owned(),
        };
        let mut text = format!("schedule {} {{\n", self.name.text);
        for statement in &self.statements {
            text += "    ";
            // A chain that was written as an argument is named by its own text.
            if let Some(name) = &statement.binds
                && !name.text.contains('(')
            {
                text += &format!("let {} = ", name.text);
            }
            text += &statement.subject.text;
            for step in &statement.steps {
                let (name, words) = step.directive.written();
                let words: Vec<String> = words.into_iter().map(word_text).collect();
                text += &format!(".{name}({})", words.join(", "));
            }
            text += "\n";
        }
        text + "}\n"
    }
}
