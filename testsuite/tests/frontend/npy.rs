//! `.npy` files, byte by byte.

use crate::{Outcome, sylvite};

fn file(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!(
        "{:<117}\n",
        format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': ({shape}), }}")
    );
    [
        b"\x93NUMPY\x01\x00",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
        data,
    ]
    .concat()
}

/// Copies `input` through a pipeline, and gives what it printed and what it wrote.
fn copy(declared: &str, input: &[u8]) -> (Outcome, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let source = format!(
        "pipeline copy {{ input a: {declared}; output shown: {declared}; output saved: {declared}; shown = a; saved = a }}"
    );
    std::fs::write(folder.path().join("copy.syl"), source).unwrap();
    std::fs::write(folder.path().join("in.npy"), input).unwrap();
    let outcome = sylvite(
        folder.path(),
        "run copy.syl --input in.npy --output saved=out.npy",
    );
    (
        outcome,
        std::fs::read(folder.path().join("out.npy")).unwrap_or_default(),
    )
}

#[test]
fn every_type_is_read_in_both_byte_orders() {
    for (ty, code, little, shown) in [
        ("bool", "b1", &[1][..], "true"),
        ("i8", "i1", &[0xfe], "-2"),
        ("u8", "u1", &[0xfe], "254"),
        ("i16", "i2", &[0xfe, 0xff], "-2"),
        ("u16", "u2", &[1, 2], "513"),
        ("i32", "i4", &(-3i32).to_le_bytes(), "-3"),
        ("u32", "u4", &7u32.to_le_bytes(), "7"),
        ("i64", "i8", &(-5i64).to_le_bytes(), "-5"),
        ("u64", "u8", &(1u64 << 40).to_le_bytes(), "1099511627776"),
        ("f16", "f2", &[0, 0x3e], "1.5"),
        ("f32", "f4", &0.1f32.to_le_bytes(), "0.1"),
        ("f64", "f8", &0.1f64.to_le_bytes(), "0.1"),
    ] {
        let big: Vec<u8> = little.iter().rev().copied().collect();
        let [in_little, in_big] = [('<', little), ('>', &big)].map(|(order, data)| {
            file(
                &format!("'{}{code}'", if data.len() == 1 { '|' } else { order }),
                false,
                "1,",
                data,
            )
        });
        for input in [&in_little, &in_big] {
            let (outcome, written) = copy(&format!("{ty}[n]"), input);
            assert_eq!(
                outcome.stdout,
                format!("shown: {ty}[1] = {shown}\n"),
                "{}",
                outcome.stderr
            );
            assert_eq!(
                &written,
                if cfg!(target_endian = "little") {
                    &in_little
                } else {
                    &in_big
                }
            );
        }
    }
}

#[test]
fn the_last_axis_is_the_first_dimension_in_either_order() {
    for (is_fortran, data) in [(false, [1, 2, 3, 4, 5, 6]), (true, [1, 4, 2, 5, 3, 6])] {
        let (outcome, written) = copy("u8[w, h]", &file("'|u1'", is_fortran, "2, 3", &data));
        assert_eq!(outcome.stdout, "shown: u8[3, 2] = 1, 2, 3, 4, 5, 6\n");
        assert_eq!(written, file("'|u1'", false, "2, 3,", &[1, 2, 3, 4, 5, 6]));
    }
}

#[test]
fn other_spellings_that_numpy_reads_are_read() {
    for (descr, shape) in [("'u2'", "1,"), ("'=u2'", "1,"), ("\"=u2\"", "1L,")] {
        let (outcome, _) = copy("u16[n]", &file(descr, false, shape, &513u16.to_ne_bytes()));
        assert_eq!(
            outcome.stdout, "shown: u16[1] = 513\n",
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn arrays_may_be_empty_or_have_no_dimensions() {
    for (declared, shape, data) in [("u8[w, h]", "0, 3,", &[][..]), ("u8", "", &[9])] {
        let input = file("'|u1'", false, shape, data);
        assert_eq!(copy(declared, &input).1, input);
    }
}

#[test]
fn damaged_files_are_refused_with_the_cause() {
    for (input, cause) in [
        (file("'|u1'", false, "4,", &[1, 2]), "cut short"),
        (file("'<c8'", false, "1,", &[0; 8]), "its type '<c8'"),
        (file("'|O'", false, "1,", &[0; 8]), "its type '|O'"),
        (file("[('a', '|u1')]", false, "1,", &[0]), "its type"),
        (
            file("'|u1'", false, "4294967296, 4294967296, 2", &[]),
            "usable size",
        ),
        (
            file("'|u1'", false, "1, 1, 1, 1, 1, 1, 1, 1, 1", &[0]),
            "9 dimensions",
        ),
        (file("'|u1'", false, "-1,", &[]), "header is damaged"),
        (
            file(&"[".repeat(200), false, "1,", &[]),
            "not a plain array",
        ),
        (b"\x93NUMPY\x01".to_vec(), "header is damaged"),
    ] {
        let (outcome, _) = copy("u8[n]", &input);
        assert!(
            outcome.status == 1 && outcome.stderr.contains(cause),
            "{cause}: {}",
            outcome.stderr
        );
    }
}
