//! The decoder and the emitter, on IGC's text for `fixtures/src/vector.cl` and on variations of it.

mod dialects;

use dialects::DIALECTS;
use zeinfo_schema::{ArgType, Index, Kernel, Version, ZeInfo};

fn vector_text() -> String {
    include_str!("vector.yaml").into()
}

fn kernel(name: &str) -> Kernel<'_> {
    Kernel {
        name,
        ..Kernel::default()
    }
}

#[test]
fn every_dialect_decodes_to_the_same_value_whole_or_by_lookup() {
    let clean = vector_text();
    let expected = ZeInfo::decode(clean.as_bytes()).unwrap();
    let indented: String = clean.lines().map(|line| format!("  {line}\n")).collect();
    let variants = DIALECTS
        .iter()
        .map(|(old, new)| clean.replacen(old, new, 1))
        .chain([
            clean.replace('\n', "\r\n"),
            clean.trim_end().into(),
            indented,
        ]);
    for text in variants {
        assert_ne!(text, clean);
        assert_eq!(
            ZeInfo::decode(text.as_bytes()).as_ref(),
            Ok(&expected),
            "{text}"
        );
        for kernel in &expected.kernels {
            assert_eq!(
                Index::new(text.as_bytes()).kernel(kernel.name),
                Ok(Some(kernel.clone())),
                "{text}"
            );
        }
    }
}

#[test]
fn a_lookup_decodes_no_other_kernel() {
    let text = vector_text().replacen("grf_count:       128", "grf_count: many", 1);
    let index = Index::new(text.as_bytes());
    assert_eq!(
        index
            .kernel("reduce")
            .unwrap()
            .unwrap()
            .execution_env
            .slm_size,
        256
    );
    assert_eq!(
        (index.kernel("red"), index.kernel("out")),
        (Ok(None), Ok(None))
    );
    assert_eq!(
        index.kernel("add").unwrap_err().line(),
        ZeInfo::decode(text.as_bytes()).unwrap_err().line()
    );
}

#[test]
fn an_error_has_the_line_the_path_and_the_value() {
    let error = ZeInfo::decode(
        b"kernels:\n  - name: a\n  - name: b\n    execution_env:\n      simd_size: wide\n",
    )
    .unwrap_err();
    assert_eq!(
        (error.line(), error.path(), error.found()),
        (Some(5), "kernels[1].execution_env.simd_size", "wide")
    );
}

#[test]
fn unknown_keys_and_words_are_written_back_in_place() {
    let text = vector_text()
        .replacen("      grf_count:", "      future:          'a b'\n      grf_count:", 1)
        .replacen(
            "kernels_misc_info:",
            "later:\n  - a:               [ 1, 2 ]\n    b:\n      c:               -1\nkernels_misc_info:",
            1,
        )
        .replacen("global_id_offset", "global_id_future", 1);
    let info = ZeInfo::decode(text.as_bytes()).unwrap();
    let argument = &info.kernels[0].payload_arguments[0];
    assert_eq!(
        (argument.arg_type, argument.unknown.word("arg_type")),
        (ArgType::Unknown, Some("global_id_future"))
    );
    assert_eq!(info.emit().unwrap(), text);
    assert_eq!(info.objections().len(), 3);
}

#[test]
fn debug_env_is_absent_unless_an_older_file_had_values() {
    assert!(
        !ZeInfo {
            kernels: vec![kernel("k")],
            ..Default::default()
        }
        .emit()
        .unwrap()
        .contains("debug_env")
    );
    let older = vector_text().replacen(
        "  - name:            reduce",
        "    debug_env:\n      sip_surface_bti: 0\n  - name:            reduce",
        1,
    );
    assert_eq!(
        ZeInfo::decode(older.as_bytes()).unwrap().emit().unwrap(),
        older
    );
}

#[test]
fn versions_are_not_decimals() {
    assert!(Version::parse("1.70") > Version::parse("1.8"));
    assert_eq!(Version::new(1, 70).to_string(), "1.70");
}

#[test]
fn strings_are_quoted_so_that_the_driver_reads_them_back() {
    for (name, written) in [
        ("on", "on"),
        ("a b", "a b"),
        ("true", "'true'"),
        ("3d", "'3d'"),
        ("a,b", "'a,b'"),
        ("a$b", "'a$b'"),
        ("é", "\"é\""),
        ("it's", "\"it's\""),
    ] {
        let text = ZeInfo {
            kernels: vec![kernel(name)],
            ..Default::default()
        }
        .emit()
        .unwrap();
        assert!(
            text.contains(&format!("name:            {written}\n")),
            "{text}"
        );
        assert_eq!(
            ZeInfo::decode(text.as_bytes()).unwrap().kernels[0].name,
            name
        );
    }
    for name in ["both ' and \"", "two\nlines", "ends\\"] {
        assert_eq!(
            ZeInfo {
                kernels: vec![kernel(name)],
                ..Default::default()
            }
            .emit()
            .unwrap_err()
            .path(),
            "kernels[0].name"
        );
    }
}
