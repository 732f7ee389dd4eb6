#![no_main]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| zebin_fuzz::targets::assembly(bytes));
