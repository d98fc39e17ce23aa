//! The shipped examples give the reference evaluator's result, bit for bit.

use sylvite::{Backend, Compiler, Element, View};

fn check<T: Element + PartialEq>(name: &str, shapes: &[&[usize]]) {
    let source = std::fs::read_to_string(crate::repository().join("examples").join(name)).unwrap();
    let compile = |backend| {
        Compiler::new()
            .backend(backend)
            .compile(name, &source)
            .unwrap()
    };
    let [reference, native] = [Backend::Reference, Backend::Native].map(compile);
    let mut random = fastrand::Rng::with_seed(1);
    for extents in shapes {
        let mut pixels = vec![0; extents.iter().product()];
        random.fill(&mut pixels);
        let runs = [(&reference, 1), (&native, 1), (&native, 2)];
        let [expected, one, two] = runs.map(|(program, threads)| {
            let call = program.call().input("image", View::new(&pixels, extents));
            call.threads(threads).realize().unwrap().remove(0)
        });
        let expected = expected.as_slice::<T>().unwrap();
        for actual in [one, two] {
            assert!(actual.as_slice() == Some(expected), "{name} at {extents:?}");
        }
    }
}

#[test]
fn sharpen() {
    let shapes: [&[_]; 4] = [&[1, 1, 3], &[2, 5, 3], &[31, 33, 3], &[2560, 1536, 1]];
    check::<u8>("sharpen.syl", &shapes);
}

#[test]
fn histogram() {
    let shapes: [&[_]; 4] = [&[1, 1], &[2, 5], &[31, 33], &[2560, 1536]];
    check::<u32>("histogram.syl", &shapes);
}

#[test]
fn soften() {
    check::<u8>("soften.syl", &[&[1, 1, 3], &[2, 5, 3], &[131, 70, 4]]);
}
