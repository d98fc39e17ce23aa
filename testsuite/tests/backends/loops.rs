//! Loops that are reshaped for speed, at every length around a few vectors.

use std::fmt::Debug;

use sylvite::Element;

use crate::{REFERENCE, compile, jits};

const LONGEST: usize = 110;

/// `body` declares, defines and schedules an output from `a[n]` and `b[n]`.
fn check<I: Element, O: Element + PartialEq + Debug>(convert: fn(u64) -> I, body: &str) {
    let mut random = fastrand::Rng::with_seed(3);
    let [a, b] = [(); 2].map(|()| {
        (0..LONGEST)
            .map(|_| convert(random.u64(..)))
            .collect::<Vec<_>>()
    });
    let source = format!(
        "pipeline p {{\ninput a: {0}[n]\ninput b: {0}[n]\n{body}\n}}",
        I::TYPE
    )
    .replace('O', &O::TYPE.to_string());
    let results = |backend| {
        let program = compile(&source, backend);
        let run = |length| {
            let outputs = program
                .call()
                .input("a", &a[..length])
                .input("b", &b[..length])
                .realize();
            outputs.unwrap()[0].as_slice::<O>().unwrap().to_vec()
        };
        (0..=LONGEST).map(run).collect::<Vec<_>>()
    };
    let expected = results(REFERENCE);
    for backend in jits() {
        for (length, (found, expected)) in results(backend).iter().zip(&expected).enumerate() {
            assert_eq!(
                found, expected,
                "{backend:?} at length {length} of\n{source}"
            );
        }
    }
}

#[test]
fn vectors_overlap_at_the_edges() {
    let conditions = [
        "repeat_edge(a)",
        "mirror_image(a)",
        "repeat_image(a)",
        "constant_exterior(a, 9)",
    ];
    let schedules = [
        "vectorize(x, 32)",
        "split(x, x, xi, 40).vectorize(xi, 16)",
        "vectorize(x, 8).reorder(c, x).unroll(c)",
        "tile(x, c, xi, ci, 16, 3).vectorize(xi)",
    ];
    for (condition, schedule) in conditions
        .into_iter()
        .flat_map(|condition| schedules.map(|schedule| (condition, schedule)))
    {
        check::<u8, u8>(|bits| bits as u8, &format!(
            "output out: O[n, 2]\nfunc e = {condition}
            out(x, c) = (e(x - 35) ^ e(x - 1)) - e(x + 3) + b(x) * u8(x + c)\nschedule s {{ out.{schedule} }}"
        ));
    }
}

#[test]
fn an_update_is_not_repeated() {
    check::<u8, u8>(
        |bits| bits as u8,
        "output out: O[n]\nout(x) = a(x)\nout(x) += b(x)
        schedule s { out.vectorize(x, 16).update(0).vectorize(x, 16) }",
    );
}

#[test]
fn a_vector_may_lie_outside_its_own_loop() {
    check::<u8, u8>(|bits| bits as u8, "output out: O[n]\nout(x) = a(x)\nout(x) += b(x)
        schedule s { out.update(0).split(x, xo, xi, 8).reorder(xo, xi).vectorize(xi); out.unscheduled() }");
}

/// Reduces `term` over all of the input, and over short runs of it for each of several elements.
fn check_reductions<I: Element, O: Element + PartialEq + Debug>(
    convert: fn(u64) -> I,
    update: &str,
) {
    let cases = [
        ("2", "0..n", "r", "vectorize(r, 32)"),
        ("2", "0..n", "r", "vectorize(r, 6).parallel(x)"),
        ("n / 4", "0..4", "4 * x + r", "vectorize(r).vectorize(x, 8)"),
        (
            "n / 3",
            "0..3",
            "3 * x + r",
            "reorder(x, r).vectorize(r).vectorize(x, 4)",
        ),
        (
            "n / 2",
            "0..n / 2",
            "x + r",
            "split(r, ro, ri, 2).split(x, xo, xi, 8).reorder(ri, xi, ro, xo).vectorize(ri).vectorize(xi)",
        ),
    ];
    for (extent, range, index, schedule) in cases {
        let update = update
            .replace('A', &format!("a({index})"))
            .replace('B', &format!("b({index})"));
        check::<I, O>(
            convert,
            &format!(
                "output out: O[{extent}]\ndomain r = {range}\nout(x) = O(x + 100)\nout(x) {update}
            schedule s {{ out.update(0).atomic().{schedule} }}"
            ),
        );
    }
}

#[test]
fn narrow_integers_are_summed_in_pairs() {
    check_reductions::<u8, u32>(|bits| bits as u8, "+= O(absd(A, B))");
    check_reductions::<i8, i64>(|bits| bits as i8, "+= O(A)");
    check_reductions::<u16, i32>(|bits| bits as u16, "+= O(A)");
}

#[test]
fn products_are_summed_in_pairs() {
    check_reductions::<i16, i32>(
        |bits| if bits % 3 == 0 { i16::MIN } else { bits as i16 },
        "+= O(A) * O(B)",
    );
    check_reductions::<u8, i32>(|bits| bits as u8, "+= (O(A) - O(B)) * O(i8(B))");
}

#[test]
fn a_pair_of_factors_is_shared_by_all_lanes() {
    check::<i16, i32>(
        |bits| bits as i16,
        "output out: O[n / 2]\ndomain r = 0..2\nout(x) = 0\nout(x) += O(a(r)) * O(b(2 * x + r))
        schedule s { out.update(0).atomic().vectorize(r).vectorize(x, 16) }",
    );
}

#[test]
fn weights_are_loaded_only_for_a_loop_that_runs() {
    check::<u8, u8>(
        |bits| bits as u8,
        "output out: O[n / 9]\nout(x) = a(x) * b(8) + b(3)\nschedule s { out.vectorize(x, 4) }",
    );
}

#[test]
fn every_fold_starts_from_its_identity() {
    check_reductions::<i16, i16>(|bits| bits as i16, "= max(out(x), A)");
    check_reductions::<u8, u8>(|bits| bits as u8, "&= A | B | 3");
    check_reductions::<u8, f32>(|bits| bits as u8, "= min(out(x), O(A))");
    check_reductions::<u8, u32>(|bits| bits as u8, "*= O(A | 1)");
}

#[test]
fn a_factored_tail_is_guarded() {
    check::<u8, u32>(|bits| bits as u8, "output out: O[1]\ndomain r = 0..n\nout(x) = O(0)\nout(x) += O(a(r))
        schedule s { out.update(0).split(r, ro, ri, 16).rfactor(ri, u).compute_root().vectorize(u).update(0).vectorize(u) }");
}

#[test]
fn scans_carry_their_last_value() {
    let scans = [
        ("2..n", "out(c, r) += out(c, r - 1) * 3 + out(c, r - 2)"),
        ("1..n", "out(c, n - 1 - r) ^= out(c, n - r) + 1"),
        ("1..n", "out(c, r) = out(c, r - 1) + 1 where b(r) > 99"),
    ];
    for ((range, scan), schedule) in scans
        .into_iter()
        .flat_map(|scan| ["unscheduled()", "vectorize(c, 4)"].map(|schedule| (scan, schedule)))
    {
        check::<u8, u32>(
            |bits| bits as u8,
            &format!(
                "output out: O[5, n]\ndomain r = {range}\nout(c, x) = O(a(x)) + O(c)\n{scan}\nschedule s {{ out.update(0).{schedule} }}"
            ),
        );
    }
}

#[test]
fn strided_lanes_widen_in_place() {
    for (stride, term) in [
        (2, "O(a(2 * x)) * 3 - O(a(2 * x + 1))"),
        (2, "O(a(2 * x + 1)) + O(a(2 * x))"),
        (4, "O(a(4 * x + 1)) - O(a(4 * x + 3)) + O(a(4 * x))"),
    ] {
        let body = format!(
            "output out: O[n / {stride}]\nout(x) = {term}\nschedule s {{ out.vectorize(x, 16) }}"
        );
        check::<u8, u16>(|bits| bits as u8, &body);
        check::<i8, i16>(|bits| bits as i8, &body);
        check::<i8, i32>(|bits| bits as i8, &body);
        check::<u16, u32>(|bits| bits as u16, &body);
    }
}
