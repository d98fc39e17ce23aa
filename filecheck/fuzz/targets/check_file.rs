//! Parses and lints a FileCheck check file.
#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    sylvite_filecheck::check::parse_only(source);
});
