//! Every device that the toolkit knows. A new one is a row here, and its PCI ids in `products.rs`.

use super::Core::{self, *};
use super::{Device, Family, IpVersion};

const fn ip(architecture: u32, release: u32, revision: u32) -> IpVersion {
    IpVersion::new(architecture, release, revision)
}

const fn family(
    name: &'static str,
    abbreviation: &'static str,
    product_family: u32,
    core: Core,
    generation: &'static str,
    slm_kib: u32,
) -> Family {
    Family {
        name,
        abbreviation,
        product_family,
        core,
        generation,
        platform: core.platform(),
        grf_bytes: core.platform().register_bytes(),
        slm_bytes: slm_kib << 10,
    }
}

const fn device(
    ip_version: IpVersion,
    family: &'static Family,
    acronyms: &'static str,
    releases: &'static str,
    also_runs_on: &'static [IpVersion],
) -> Device {
    Device {
        ip_version,
        family,
        acronyms,
        releases,
        also_runs_on,
    }
}

const BROADWELL: &Family = &family("Broadwell", "bdw", 16, Gen8, "gen8", 64);
const SKYLAKE: &Family = &family("Skylake", "skl", 18, Gen9, "gen9", 64);
const KABYLAKE: &Family = &family("Kaby Lake", "kbl", 19, Gen9, "gen9", 64);
const COFFEELAKE: &Family = &family("Coffee Lake", "cfl", 20, Gen9, "gen9", 64);
const BROXTON: &Family = &family("Apollo Lake", "bxt", 22, Gen9, "gen9", 64);
const GEMINILAKE: &Family = &family("Gemini Lake", "glk", 23, Gen9, "gen9", 64);
const ICELAKE_LP: &Family = &family("Ice Lake", "icllp", 26, Gen11, "gen11", 64);
const LAKEFIELD: &Family = &family("Lakefield", "lkf", 27, Gen11, "gen11", 64);
const ELKHARTLAKE: &Family = &family("Elkhart Lake", "ehl", 28, Gen11, "gen11", 64);
const TIGERLAKE_LP: &Family = &family("Tiger Lake", "tgllp", 29, XeLp, "xe", 64);
const ROCKETLAKE: &Family = &family("Rocket Lake", "rkl", 30, XeLp, "xe", 64);
const ALDERLAKE_S: &Family = &family("Alder Lake S", "adls", 31, XeLp, "xe", 64);
const ALDERLAKE_P: &Family = &family("Alder Lake P", "adlp", 32, XeLp, "xe", 64);
const ALDERLAKE_N: &Family = &family("Alder Lake N", "adln", 33, XeLp, "xe", 64);
const DG1: &Family = &family("DG1", "dg1", 1210, XeLp, "xe", 64);
const XE_HP_SDV: &Family = &family("Xe HP SDV", "xe_hp_sdv", 1250, XeHp, "xe", 64);
const DG2: &Family = &family("Alchemist", "dg2", 1270, XeHpg, "xe", 64);
const PVC: &Family = &family("Ponte Vecchio", "pvc", 1271, XeHpc, "xe", 128);
const METEORLAKE: &Family = &family("Meteor Lake", "mtl", 1272, XeHpg, "xe", 64);
const ARROWLAKE: &Family = &family("Arrow Lake", "arl", 1273, XeHpg, "xe", 64);
const BMG: &Family = &family("Battlemage", "bmg", 1274, Xe2, "xe2", 128);
const LUNARLAKE: &Family = &family("Lunar Lake", "lnl", 1275, Xe2, "xe2", 128);
const PTL: &Family = &family("Panther Lake", "ptl", 1300, Xe3, "xe3", 128);
const NVL_XE3G: &Family = &family("Nova Lake", "nvls", 1340, Xe3, "xe3", 128);
const NVL: &Family = &family("Nova Lake P", "nvlp", 1360, Xe3p, "xe3p", 192);
const CRI: &Family = &family("Crescent Island", "cri", 1380, Xe3p, "xe3p", 384);

/// The devices in order of IP version. The first acronym is the name that is shown.
///
/// Arrow Lake S and U have the IP version of Meteor Lake U, but their driver looks for other member
/// names.
#[rustfmt::skip]
pub(super) static DEVICES: &[Device] = &[
    device(ip(8, 0, 0), BROADWELL, "bdw", "gen8", &[]),
    device(ip(9, 0, 9), SKYLAKE, "skl", "gen9", &[]),
    device(ip(9, 1, 9), KABYLAKE, "kbl", "gen9", &[]),
    device(ip(9, 2, 9), COFFEELAKE, "cfl", "gen9", &[]),
    device(ip(9, 3, 0), BROXTON, "apl bxt", "gen9", &[]),
    device(ip(9, 4, 0), GEMINILAKE, "glk", "gen9", &[]),
    device(ip(9, 5, 0), COFFEELAKE, "whl", "gen9", &[]),
    device(ip(9, 6, 0), KABYLAKE, "aml", "gen9", &[]),
    device(ip(9, 7, 0), COFFEELAKE, "cml", "gen9", &[]),
    device(ip(11, 0, 0), ICELAKE_LP, "icllp icl", "gen11", &[]),
    device(ip(11, 1, 0), LAKEFIELD, "lkf", "gen11", &[]),
    device(ip(11, 2, 0), ELKHARTLAKE, "ehl jsl", "gen11", &[]),
    device(ip(12, 0, 0), TIGERLAKE_LP, "tgllp tgl", "xe-lp gen12lp", &[]),
    device(ip(12, 1, 0), ROCKETLAKE, "rkl", "xe-lp gen12lp", &[]),
    device(ip(12, 2, 0), ALDERLAKE_S, "adl-s rpl-s", "xe-lp gen12lp", &[]),
    device(ip(12, 3, 0), ALDERLAKE_P, "adl-p rpl-p", "xe-lp gen12lp", &[]),
    device(ip(12, 4, 0), ALDERLAKE_N, "adl-n", "xe-lp gen12lp", &[]),
    device(ip(12, 10, 0), DG1, "dg1", "xe-lp gen12lp", &[]),
    device(ip(12, 50, 4), XE_HP_SDV, "", "xe-hp", &[]),
    device(ip(12, 55, 0), DG2, "dg2-g10-a0", "xe-hpg", &[]),
    device(ip(12, 55, 1), DG2, "dg2-g10-a1", "xe-hpg", &[]),
    device(ip(12, 55, 4), DG2, "dg2-g10-b0", "xe-hpg", &[]),
    device(ip(12, 55, 8), DG2, "dg2-g10 acm-g10 ats-m150 dg2 dg2-g10-c0", "xe-hpg", &[ip(12, 56, 5), ip(12, 57, 0)]),
    device(ip(12, 56, 0), DG2, "dg2-g11-a0", "xe-hpg", &[]),
    device(ip(12, 56, 4), DG2, "dg2-g11-b0", "xe-hpg", &[]),
    device(ip(12, 56, 5), DG2, "dg2-g11 acm-g11 ats-m75 dg2-g11-b1", "xe-hpg", &[]),
    device(ip(12, 57, 0), DG2, "dg2-g12 acm-g12 dg2-g12-a0", "xe-hpg", &[]),
    device(ip(12, 60, 0), PVC, "pvc-xl-a0", "xe-hpc", &[]),
    device(ip(12, 60, 1), PVC, "pvc-sdv pvc-xl-a0p", "xe-hpc", &[]),
    device(ip(12, 60, 3), PVC, "pvc-xt-a0", "xe-hpc", &[]),
    device(ip(12, 60, 5), PVC, "pvc-xt-b0", "xe-hpc", &[]),
    device(ip(12, 60, 6), PVC, "pvc-xt-b1", "xe-hpc", &[]),
    device(ip(12, 60, 7), PVC, "pvc pvc-xt-c0", "xe-hpc", &[]),
    device(ip(12, 61, 7), PVC, "pvc-vg pvc-xt-c0-vg", "xe-hpc-vg", &[]),
    device(ip(12, 70, 0), METEORLAKE, "mtl-u-a0", "xe-lpg", &[]),
    device(ip(12, 70, 4), METEORLAKE, "mtl-u mtl-m mtl-s mtl mtl-u-b0", "xe-lpg", &[ip(12, 71, 4)]),
    device(ip(12, 70, 4), ARROWLAKE, "arl-s arl-u", "xe-lpg", &[ip(12, 71, 4)]),
    device(ip(12, 71, 0), METEORLAKE, "mtl-h-a0", "xe-lpg", &[]),
    device(ip(12, 71, 4), METEORLAKE, "mtl-h mtl-p mtl-h-b0", "xe-lpg", &[]),
    device(ip(12, 74, 0), ARROWLAKE, "arl-h-a0", "xe-lpgplus", &[]),
    device(ip(12, 74, 4), ARROWLAKE, "arl-h arl-h-b0", "xe-lpgplus", &[]),
    device(ip(20, 1, 0), BMG, "bmg-g21 bmg bmg-g21-a0 bmg-g21-a1 bmg-g21-b0", "xe2-hpg", &[ip(20, 2, 0), ip(20, 4, 4)]),
    device(ip(20, 1, 1), BMG, "", "xe2-hpg", &[ip(20, 1, 0), ip(20, 2, 0), ip(20, 4, 4)]),
    device(ip(20, 1, 4), BMG, "", "xe2-hpg", &[ip(20, 1, 0), ip(20, 2, 0), ip(20, 4, 4)]),
    device(ip(20, 2, 0), BMG, "bmg-g31 bmg-g31-a0", "xe2-hpg", &[]),
    device(ip(20, 4, 0), LUNARLAKE, "lnl-a0", "xe2-lpg", &[]),
    device(ip(20, 4, 1), LUNARLAKE, "lnl-a1", "xe2-lpg", &[]),
    device(ip(20, 4, 4), LUNARLAKE, "lnl-m lnl-b0", "xe2-lpg", &[]),
    device(ip(30, 0, 0), PTL, "ptl-h-a0", "xe3-lpg", &[]),
    device(ip(30, 0, 4), PTL, "ptl-h ptl ptl-h-b0", "xe3-lpg", &[ip(30, 1, 0), ip(30, 3, 1), ip(30, 4, 4), ip(30, 5, 4)]),
    device(ip(30, 1, 0), PTL, "ptl-u ptl-u-a0", "xe3-lpg", &[]),
    device(ip(30, 3, 0), PTL, "wcl-a0", "xe3-lpg", &[]),
    device(ip(30, 3, 1), PTL, "wcl wcl-a1", "xe3-lpg", &[]),
    device(ip(30, 4, 0), NVL_XE3G, "nvl-s-a0", "xe3-lpg", &[]),
    device(ip(30, 4, 4), NVL_XE3G, "nvl-s nvl-hx nvl-ul nvl-s-b0", "xe3-lpg", &[]),
    device(ip(30, 5, 0), NVL_XE3G, "nvl-u-a0", "xe3-lpg", &[]),
    device(ip(30, 5, 1), NVL_XE3G, "nvl-u-a1", "xe3-lpg", &[]),
    device(ip(30, 5, 4), NVL_XE3G, "nvl-u nvl-h nvl-u-b0", "xe3-lpg", &[]),
    device(ip(35, 10, 0), NVL, "nvl-p-a0", "xe3p-lpg", &[]),
    device(ip(35, 10, 4), NVL, "nvl-p nvl-p-b0", "xe3p-lpg", &[]),
    device(ip(35, 11, 0), CRI, "cri cri-a0", "xe3p-xpc", &[]),
];
