//! Other ways to write the same zeinfo. The end-to-end suite tries them on the real drivers.

/// Replacements in `vector.yaml` that keep its meaning for the driver.
pub const DIALECTS: [(&str, &str); 12] = [
    ("---\n", "# comment\r\n\r\n"),
    ("version:         '1.73'", "version: 1.73 # comment"),
    ("  - name:            add", "  -\n    name: \"add\"\0"),
    ("  - name:            add", "  -   name  :\tadd  "),
    ("      grf_count:       128", "\t  grf_count: 0x80"),
    (
        "grf_count:       128",
        "grf_count: 64\n      grf_count: 0128",
    ),
    ("grf_count:       128", "grf_count: +128 ignored"),
    ("grf_count:       128", "grf_count: 128\n          stray: 1"),
    (
        "disable_mid_thread_preemption: true",
        "disable_mid_thread_preemption: YES\n      has_dpas: Off",
    ),
    (
        "required_work_group_size: [ 64, 1, 1 ]",
        "required_work_group_size: \n        - 64\n \n        - 1\n        - 1",
    ),
    (
        "required_work_group_size: [ 64, 1, 1 ]",
        "required_work_group_size: [64,1,1]  ",
    ),
    (
        "  - name:            reduce",
        "    debug_env:   # comment\n  - name:            reduce",
    ),
];
