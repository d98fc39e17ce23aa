//! Calls that the entry checks refuse, and that no file can make.

use sylvite::{Compiler, View};

fn refusal(input: &str, image: View<'_>) -> &'static str {
    let source =
        format!("pipeline p {{ input image: {input}; output out: u8; out = u8(image.extent(0)) }}");
    let program = Compiler::new().compile("test.syl", &source).unwrap();
    program.call().input("image", image).realize().unwrap_err()[0].code
}

#[test]
fn a_misaligned_buffer_is_refused() {
    let bytes = [0u8; 32];
    let odd = &bytes[bytes.as_ptr().align_offset(2) + 1..];
    assert_eq!(refusal("u8[size] align 16", odd.into()), "R0206");
}

#[test]
fn a_buffer_past_32_bit_offsets_is_refused() {
    // The pages are never touched, so they take no memory.
    let bytes = vec![0u8; 65536 * 32769];
    assert_eq!(
        refusal("u8[width, height]", View::new(&bytes, &[65536, 32769])),
        "R0207"
    );
}

#[test]
fn a_stride_that_is_not_the_declared_one_is_refused() {
    assert_eq!(
        refusal("u8[size stride 1]", View::strided(&[0u8; 8], &[4], &[2])),
        "R0205"
    );
}
