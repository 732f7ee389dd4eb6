//! The names of the numbers in descriptors.

use crate::Platform;

/// Picks a name from a list, in which `-` marks a number without one.
fn pick(names: &[&'static str], number: u32) -> Option<&'static str> {
    names
        .get(number as usize)
        .copied()
        .filter(|&name| name != "-")
}

pub fn memory_operation(number: u32) -> Option<&'static str> {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "load", "load_strided", "load_quad", "load_block2d",
        "store", "store_strided", "store_quad", "store_block2d",
        "atomic_iinc", "atomic_idec", "atomic_load", "atomic_store",
        "atomic_iadd", "atomic_isub", "atomic_smin", "atomic_smax",
        "atomic_umin", "atomic_umax", "atomic_icas", "atomic_fadd",
        "atomic_fsub", "atomic_fmin", "atomic_fmax", "atomic_fcas",
        "atomic_and", "atomic_or", "atomic_xor", "load_status",
        "-", "-", "read_state", "-",
        "-", "atomic_bfadd", "atomic_bfsub", "atomic_bfmin",
        "atomic_bfmax", "atomic_bfcas", "-", "-",
        "atomic_acadd", "atomic_acsub", "atomic_acstore",
    ];
    pick(NAMES, number)
}

/// Returns what each level of the cache does, as in `ca.uc`. The number 0 is the default.
pub fn caching(platform: Platform, is_load: bool, number: u32) -> Option<&'static str> {
    #[rustfmt::skip]
    let names: &[&str] = match (platform, is_load) {
        (Platform::Xe3p, true) => &[
            "-", "-", "uc.uc.uc", "uc.uc.ca", "uc.ca.uc", "uc.ca.ca", "ca.uc.uc", "ca.uc.ca",
            "ca.ca.uc", "ca.ca.ca", "st.uc.uc", "st.uc.ca", "st.ca.uc", "st.ca.ca", "ri.ri.ri",
        ],
        (Platform::Xe3p, false) => &[
            "-", "-", "uc.uc.uc", "uc.uc.wb", "uc.wb.uc", "uc.wb.wb", "wt.uc.uc", "wt.uc.wb",
            "wt.wb.uc", "wt.wb.wb", "st.uc.uc", "st.uc.wb", "st.wb.uc", "wb.uc.uc", "wb.wb.uc",
            "wb.uc.wb",
        ],
        (Platform::Xe2 | Platform::Xe3, true) => &[
            "-", "-", "uc.uc", "uc.uc", "uc.ca", "uc.cc", "ca.uc", "ca.uc",
            "ca.ca", "ca.cc", "st.uc", "st.uc", "st.ca", "st.ca", "ri.ri", "ri.ca",
        ],
        (_, true) => &[
            "-", "-", "uc.uc", "-", "uc.ca", "-", "ca.uc", "-",
            "ca.ca", "-", "st.uc", "-", "st.ca", "-", "ri.ca",
        ],
        (_, false) => &[
            "-", "-", "uc.uc", "uc.uc", "uc.wb", "uc.wb", "wt.uc", "wt.uc",
            "wt.wb", "wt.wb", "st.uc", "st.uc", "st.wb", "st.wb", "wb.wb", "wb.wb",
        ],
    };
    pick(names, number)
}

pub fn flush(number: u32) -> Option<&'static str> {
    let names = ["none", "evict", "invalidate", "discard", "clean", "flushl3"];
    pick(&names, number)
}

pub fn scope(platform: Platform, number: u32) -> Option<&'static str> {
    let second = match platform {
        Platform::Xe3p => "core",
        _ => "local",
    };
    let names = ["group", second, "tile", "gpu", "gpus", "sysrel", "sysacq"];
    pick(&names, number)
}

pub fn sample(number: u32) -> Option<&'static str> {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "sample", "sample_b", "sample_l", "sample_c", "sample_d", "sample_b_c", "sample_l_c", "ld",
        "gather4", "sample_lod", "resinfo", "info", "sample_killpix", "gather4_l", "gather4_b",
        "gather4_i", "gather4_c", "sample_d_c_mlod", "sample_mlod", "sample_c_mlod", "sample_d_c",
        "gather4_i_c", "-", "gather4_l_c", "sample_lz", "sample_c_lz", "ld_lz", "ld_l", "ld_2dms_w",
        "ld_mcs", "-", "flush",
    ];
    pick(NAMES, number)
}

pub fn data_port0(number: u32) -> Option<&'static str> {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "load_block", "load_aligned_block", "load_dual_block", "load_dwords",
        "load_bytes", "load_qwords", "-", "fence",
        "store_block", "store_aligned_block", "store_dual_block", "store_dwords",
        "store_bytes", "store_qwords",
    ];
    pick(NAMES, number)
}

pub fn data_port1(number: u32) -> Option<&'static str> {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "-", "load_quad", "atomic_int32", "atomic_int16",
        "load_media_block", "load_typed", "atomic_typed_int32", "atomic_typed_int16",
        "-", "store_quad", "store_media_block", "atomic_counter32",
        "atomic_counter16", "store_typed", "load_typed_status", "-",
        "load_a64", "load_quad_a64", "atomic_int_a64", "atomic_int16_a64",
        "load_block_a64", "store_block_a64", "-", "-",
        "-", "store_quad_a64", "store_a64", "atomic_float",
        "atomic_half", "atomic_float_a64", "atomic_half_a64",
    ];
    pick(NAMES, number)
}
