//! Compiles a pipeline while the program runs, and calls it: `cargo run --example jit`.

use sylvite::{Compiler, Diagnostics, View, ViewMut};

const SOURCE: &str = "
    pipeline brighten {
        input image: u8[width, height]
        param gain: f32 = 1.0 in 0.0..=8.0
        output out: u8[width, height]
        out(x, y) = u8_sat(f32(image(x, y)) * gain)
    }";

fn main() -> Result<(), Diagnostics> {
    let program = Compiler::new().compile("brighten.syl", SOURCE)?;

    let (pixels, mut brighter) = ([0u8, 50, 100, 150, 200, 250], [0u8; 6]);
    program
        .call()
        .input("image", View::new(&pixels, &[3, 2]))
        .param("gain", 1.5f32)
        .output("out", ViewMut::new(&mut brighter, &[3, 2]))
        .run()?;
    assert_eq!(brighter, [0, 75, 150, 225, 255, 255]);
    Ok(())
}
