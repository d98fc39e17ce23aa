//! `sylvite run`

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use sylvite_verifier::diag::{Reported, Sink, Span};

use super::bindings::{Bindings, OutputFile, Supplied};
use super::console::{Console, Named, Outcome, Stop, has_extension};
use super::mlir::Reader;
use super::selection::Selection;
use super::timing::{Times, timed};
use crate::array::{Array, Point, View, type_text};
use crate::backend::object::diagnostics::BadTarget;
use crate::backend::{self, Environment};
use crate::externs::Externs;
use crate::invocation::{self, Detail, Layouts};
use crate::pipeline::{BufferId, Pipeline, Scalar};
use crate::runtime::HeapTest;
use crate::session::{Backend, Code};
use crate::target::Target;
use crate::{runtime, source};

/// Compile a pipeline and run it on files, or run the @main of a .mlir file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sylvite run sharpen.syl --input photo.png --output sharp.png --param amount=2
  sylvite run matmul.syl --input a=a.npy --input b=b.npy --output product.npy
  sylvite run sharpen.syl --input photo.png --bench --schedule none")]
pub(super) struct Run {
    /// The file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    bindings: Bindings,
    /// An image or .npy file for an output; files with no name go to the outputs in order
    #[arg(short, long = "output", value_name = "[NAME=]PATH")]
    outputs: Vec<OsString>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    reader: Reader,
    /// The function that a .mlir file starts at [default: main]
    #[arg(short, long, value_name = "NAME")]
    entry: Option<String>,
    /// As `mlir-runner` takes it; the function's own type says what it returns
    #[arg(long = "entry-point-result", hide = true)]
    _entry_point_result: Option<String>,
    /// What runs the pipeline
    #[arg(long, default_value = "native")]
    backend: Backend,
    /// This machine, with features added or removed: host+cuda, host+no-avx2
    #[arg(long, default_value = "host")]
    target: String,
    /// The most threads to use [default: one for each processor]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// A shared library that has extern functions
    #[arg(long, value_name = "LIBRARY")]
    load: Vec<PathBuf>,
    /// Print the compile time, and the best of at least 10 runs
    #[arg(long)]
    bench: bool,
    /// Print those times as {"compile_ms": ..., "run_ms": ...}
    #[arg(long, requires = "bench")]
    json: bool,
    /// Print the time and the heap memory that each func takes
    #[arg(long, conflicts_with = "json")]
    profile: bool,
}

impl Run {
    pub(super) fn run(self, console: &mut Console<'_>) -> Outcome {
        let whole = console.read_source(&self.file)?;
        let targets = console.targets(&self.target)?;
        let at = targets.0[0].1;
        let target = targets.only(&mut console.sink)?;
        if !target.runs_here() {
            let problem = format!("this machine cannot run code for `{target}`");
            let advice = format!(
                "it is `{}`; `sylvite build` compiles for any target",
                Target::host()
            );
            return Err(console
                .sink
                .report(BadTarget {
                    at,
                    problem,
                    advice,
                })
                .into());
        }
        let target = self.backend.target(target);
        if has_extension(&self.file, "mlir") {
            return self.run_program(whole, &target, console);
        }
        if self.entry.is_some() {
            return Err(Stop::Usage(
                "`-e` is for a .mlir file; choose a pipeline with `--pipeline`".to_owned(),
            ));
        }
        if self.profile && !matches!(self.backend, Backend::Native | Backend::Cranelift) {
            return Err(Stop::Usage(
                "`--profile` needs `--backend native` or `cranelift`".to_owned(),
            ));
        }
        Ok(self.run_pipeline(whole, target, console)?)
    }

    fn threads(&self) -> usize {
        self.threads
            .map_or_else(runtime::default_threads, usize::from)
    }

    fn run_program(&self, whole: Span, target: &Target, console: &mut Console<'_>) -> Outcome {
        if !matches!(self.backend, Backend::Native | Backend::Cranelift)
            || self.bench
            || self.profile
            || !self.outputs.is_empty()
        {
            return Err(Stop::Usage(
                "a .mlir file takes only `-e`, `--threads`, `--target` and `--backend native|cranelift`"
                    .to_owned(),
            ));
        }
        let prepared = console.prepare_program(
            whole,
            &self.reader.options(),
            self.entry.as_deref(),
            target,
        )?;
        let threads = self.threads();
        let exit = console.emergency_exit();
        let ran = console.with_shared_stdout(|output| {
            let environment = Environment {
                threads,
                heap: heap_test(),
                output,
            };
            backend::run_main(&prepared, environment, &exit)
        });
        Ok(ran.map_err(|error| console.sink.report(*error))?)
    }

    fn run_pipeline(
        &self,
        whole: Span,
        target: Target,
        console: &mut Console<'_>,
    ) -> Result<(), Reported> {
        let mut compile_time = Duration::ZERO;
        let mut options = self.selection.options(target, &mut console.sources);
        let pipeline = &timed(&mut compile_time, || {
            console.session(&options, whole).pipeline()
        })?;

        // The counters would slow the runs that `--bench` times.
        options.lowering.is_profiled = self.profile && !self.bench;
        options.heap_test = heap_test();
        let detail = console
            .session(&options, whole)
            .detail(pipeline, self.backend);
        // A written schedule was made for the declared layout.
        let interleaves = detail == Detail::FULL;
        let supplied = self.bindings.load(pipeline, interleaves, console);
        let externs = externs(&self.load, pipeline, console);
        let files = self.bindings.output_files(&self.outputs, pipeline, console);
        let externs = externs?;
        let prepared = supplied.and_then(|supplied| {
            let files = files?;
            supplied.protect_files(console);
            let schedule = console.session(&options, whole).written_schedule(pipeline);
            let mut dumps = schedule.map_or(Vec::new(), |it| it.dump_files());
            // The schedule has its own error for a path that comes twice.
            dumps.sort_by_key(|dump| &dump.value);
            dumps.dedup_by_key(|dump| &dump.value);
            for dump in dumps {
                console.claim(Named {
                    path: dump.value.clone().into(),
                    span: dump.span,
                })?;
            }
            let outputs =
                blank_outputs(pipeline, &supplied, &files, interleaves, &mut console.sink)?;
            Ok((supplied, files, outputs))
        });
        let Ok((mut supplied, files, mut outputs)) = prepared else {
            // The schedule's mistakes are reported with the others.
            console
                .session(&options, whole)
                .compile(pipeline, self.backend, &externs)?;
            return Err(Reported);
        };

        options.shapes = supplied.shapes(pipeline);
        // A compilation that is timed has the machine to itself.
        let threads = if self.bench { 1 } else { self.threads() };
        let (decoded, code) =
            supplied.decode_beside(pipeline, threads, console, |supplied, console| {
                let arguments = supplied.with_outputs(pipeline, &mut outputs, &mut console.sink)?;
                let layouts = Layouts::of(pipeline, &arguments, detail);
                let mut session = console.session(&options, whole);
                timed(&mut compile_time, || {
                    session.compile_for(pipeline, &layouts, self.backend, &externs)
                })
            });
        let mut code = decoded.and(code)?;
        if self.bench {
            let mut arguments = supplied.with_outputs(pipeline, &mut outputs, &mut console.sink)?;
            let layouts = Layouts::of(pipeline, &arguments, detail);
            let mut measure = |code: &Code, sink: &mut Sink| {
                Times::measure(compile_time, code, || {
                    code.run(
                        pipeline,
                        &mut arguments,
                        self.threads.map(usize::from),
                        sink,
                    )
                })
            };
            let times = measure(&code, &mut console.sink)?;
            console.print(times.report(self.json));
            if self.profile {
                options.lowering.is_profiled = true;
                // All that it could report has been reported.
                let (profiled, _) = console.session(&options, whole).quietly(|session| {
                    session.compile_for(pipeline, &layouts, self.backend, &externs)
                });
                code = profiled?;
                measure(&code, &mut console.sink)?;
            }
            // An `undef` output may build on what the last run left.
            outputs
                .iter_mut()
                .for_each(|(_, array)| array.fill(|bytes| bytes.fill(0)));
        }
        let mut arguments = supplied.with_outputs(pipeline, &mut outputs, &mut console.sink)?;
        code.run(
            pipeline,
            &mut arguments,
            self.threads.map(usize::from),
            &mut console.sink,
        )?;
        console.print(code.profile().unwrap_or_default());
        self.save(pipeline, outputs, &files, &supplied, console)
    }

    /// Writes the outputs that have files, and says what became of the others.
    fn save(
        &self,
        pipeline: &Pipeline,
        outputs: Vec<(BufferId, Array)>,
        files: &[OutputFile],
        supplied: &Supplied,
        console: &mut Console<'_>,
    ) -> Result<(), Reported> {
        for (buffer, array) in outputs {
            match file_for(files, buffer) {
                Some(file) => file.write(pipeline, array, supplied, self.threads(), console)?,
                None if self.bench => {}
                None => console.print(summary(&pipeline[buffer].name.text, &array)),
            }
        }
        Ok(())
    }
}

/// What `SYLVITE_GUARD_HEAP` and `SYLVITE_FAIL_ALLOCATION` ask for.
fn heap_test() -> HeapTest {
    let refused = std::env::var("SYLVITE_FAIL_ALLOCATION").ok();
    HeapTest {
        is_guarded: std::env::var_os("SYLVITE_GUARD_HEAP").is_some(),
        fails_at: refused.and_then(|number| number.parse().ok()),
    }
}

/// The extern functions of `libraries`, and of the C library.
pub(super) fn externs(
    libraries: &[PathBuf],
    pipeline: &Pipeline,
    console: &mut Console<'_>,
) -> Result<Externs, Reported> {
    let mut externs = Externs::default();
    for path in libraries {
        let file = console.named("--load", path);
        // A bare name would make the system search its own folders.
        let loaded = externs.load(&PathBuf::from(".").join(console.folder).join(path));
        loaded.map_err(|reason| {
            console
                .sink
                .report(source::unreadable(file.span, "library", path, &reason))
        })?;
        console.protect(file, "a library that is loaded");
    }
    if !invocation::externs(pipeline).is_empty() {
        externs.load_c_library();
    }
    Ok(externs)
}

/// Room for each output, in the layout of its file where that is free to choose.
fn blank_outputs(
    pipeline: &Pipeline,
    supplied: &Supplied,
    files: &[OutputFile],
    interleaves: bool,
    sink: &mut Sink,
) -> Result<Vec<(BufferId, Array)>, Reported> {
    let mut outputs = supplied
        .arguments(pipeline, sink)?
        .allocate_outputs(pipeline, sink)?;
    for (buffer, array) in &mut outputs {
        if let Some(file) = file_for(files, *buffer) {
            file.prepare(pipeline, array, interleaves, sink)?;
        }
    }
    Ok(outputs)
}

fn file_for(files: &[OutputFile], buffer: BufferId) -> Option<&OutputFile> {
    files.iter().find(|file| file.buffer == buffer)
}

/// An output's type and its first values, innermost dimension fastest.
fn summary(name: &str, array: &Array) -> String {
    const SHOWN: usize = 64;
    let (view, ty) = (View::from(array), array.element_type());
    let element =
        |point| Some(Scalar::from_bits(ty, view.layout().ok()?.get(&point).ok()?).to_string());
    let mut values: Vec<String> = crate::array::points(Point::default(), array.extents())
        .take(SHOWN + 1)
        .filter_map(element)
        .collect();
    if values.len() > SHOWN {
        values.splice(8.., [format!("... (save it with --output {name}=PATH)")]);
    }
    format!(
        "{name}: {} = {}\n",
        type_text(ty, array.extents()),
        values.join(", ")
    )
}
