//! Reads a lit test's directives and parses its commands. Nothing is run.
#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    sylvite_filecheck::lit::parse_only(&String::from_utf8_lossy(source));
});
