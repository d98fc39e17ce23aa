//! The pipelines that the catalogue's examples schedule.

/// A pipeline of `lines` around one schedule.
macro_rules! example {
    ($schedule:expr; $($line:literal)+) => {
        concat!("pipeline example {\n", $("    ", $line, "\n",)+ "    schedule cpu { ", $schedule, " }\n}")
    };
}

macro_rules! stencil {
    ($schedule:literal) => {
        example!($schedule;
            "input image: f32[width, height]"
            "output out: f32[width, height - 1]"
            "func rows(x, y) = image(x, y) * 0.5"
            "out(x, y) = rows(x, y) + rows(x, y + 1)"
        )
    };
}

macro_rules! pair {
    ($schedule:literal) => {
        example!($schedule;
            "input image: f32[width, height]"
            "output out: f32[width, height]"
            "func half(x, y) = image(x, y) * 0.5"
            "func low(x, y) = min(image(x, y), half(x, y))"
            "func high(x, y) = max(image(x, y), half(x, y))"
            "out(x, y) = high(x, y) - low(x, y)"
        )
    };
}

macro_rules! total {
    ($schedule:literal) => {
        example!($schedule;
            "input image: f32[width, height, depth]"
            "output out: f32[depth]"
            "domain r = (0..width, 0..height)"
            "func sums(v) = 0.0"
            "sums(v) += image(r.x, r.y, v)"
            "out(v) = sums(v)"
        )
    };
}

macro_rules! window {
    ($schedule:literal) => {
        example!($schedule;
            "input image: u8[width, height]"
            "output out: u8[width - 4, height - 4]"
            "domain r = (0..5, 0..5)"
            "out(x, y) = maximum(image(x + r.x, y + r.y))"
        )
    };
}

macro_rules! argmin {
    ($schedule:literal) => {
        example!($schedule;
            "input image: i32[width, height]"
            "output out: i32"
            "domain r = (0..width, 0..height)"
            "func best() = (i32.max, 0)"
            "let value = image(r.x, r.y)"
            "best() = select(value < best().0, (value, r.x), best())"
            "out = best().1"
        )
    };
}

macro_rules! scan {
    ($schedule:literal) => {
        example!($schedule;
            "output out: i32[8, 8]"
            "domain r = (0..8, 0..8)"
            "func runs(x, y) = x * y"
            "runs(r.x, r.y) = 0 where runs(r.x - 1, r.y) > 9"
            "out(x, y) = runs(x, y)"
        )
    };
}

macro_rules! wide {
    ($schedule:literal) => {
        example!($schedule;
            "output out: i32"
            "domain r = (0..4, 0..4)"
            "func sums(a, b, c, d, e, f, g) = 0"
            "sums(a, b, c, d, e, f, g) += r.x * r.y"
            "out = sums(0, 0, 0, 0, 0, 0, 0)"
        )
    };
}

macro_rules! table {
    ($schedule:literal) => {
        example!($schedule;
            "param gamma: f32 = 2.2"
            "output out: f32[256]"
            "func curve(x) = pow(f32(x) / 255.0, gamma)"
            "out(x) = curve(x)"
        )
    };
}

macro_rules! steps {
    ($schedule:literal) => {
        example!($schedule;
            "output out: i32[8]"
            "func a(x) = x"
            "func b(x) = x * x"
            "out(x) = b(x)"
            "out(x) += a(x) * b(x)"
        )
    };
}

macro_rules! tower {
    ($schedule:literal) => {
        example!($schedule;
            "output out: i32[8]"
            "func f[0](x) = x"
            "for i in 0..16 {"
            "    func f[i + 1](x) = f[i](x)"
            "    f[i + 1](x) += f[i](x + 1)"
            "}"
            "out(x) = f[16](x)"
        )
    };
}

macro_rules! foreign {
    ($schedule:literal) => {
        example!($schedule;
            "input image: f32[width, height]"
            "output out: f32[width, height]"
            "func halves(x, y) = image(x, y) * 0.5"
            "extern func sorted(x, y): f32 = sort_rows(halves(0..width, y))"
            "out(x, y) = sorted(x, y)"
        )
    };
}

macro_rules! chase {
    ($schedule:literal) => {
        example!($schedule;
            "output out: i32[8]"
            "domain r = 0..8"
            "out(x) = x"
            "out(clamp(out(r), 0, 7)) += 1"
        )
    };
}
