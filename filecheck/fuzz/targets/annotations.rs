//! Reads the annotations of a file, and words what is wrong with them.
#![no_main]

use sylvite_filecheck::expect::{self, Mode};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let source = String::from_utf8_lossy(source);
    for chunk in expect::split(&source, expect::SPLIT_MARKER) {
        expect::render(&expect::check(&chunk, &[], Mode::All), "test", &source);
    }
});
