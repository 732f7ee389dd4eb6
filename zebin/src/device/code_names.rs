//! The code names and processor names that stand for GPUs.

/// A code name, and the acronyms of the devices that it covers.
pub(super) struct CodeName {
    pub name: &'static str,
    pub devices: &'static str,
}

const fn code_name(name: &'static str, devices: &'static str) -> CodeName {
    CodeName { name, devices }
}

/// The names as Intel and `lspci` spell them.
pub(super) static CODE_NAMES: &[CodeName] = &[
    code_name("Broadwell", "bdw"),
    code_name("Skylake", "skl"),
    code_name("Kaby Lake", "kbl"),
    code_name("Amber Lake", "aml"),
    code_name("Coffee Lake", "cfl"),
    code_name("Whiskey Lake", "whl"),
    code_name("Comet Lake", "cml"),
    code_name("Apollo Lake", "apl"),
    code_name("Broxton", "apl"),
    code_name("Gemini Lake", "glk"),
    code_name("Ice Lake", "icllp"),
    code_name("Lakefield", "lkf"),
    code_name("Elkhart Lake", "ehl"),
    code_name("Jasper Lake", "ehl"),
    code_name("Tiger Lake", "tgllp"),
    code_name("Rocket Lake", "rkl"),
    code_name("Alder Lake", "adl-s adl-p adl-n"),
    code_name("Alder Lake S", "adl-s"),
    code_name("Alder Lake HX", "adl-s"),
    code_name("Alder Lake P", "adl-p"),
    code_name("Alder Lake U", "adl-p"),
    code_name("Alder Lake UP3", "adl-p"),
    code_name("Alder Lake UP4", "adl-p"),
    code_name("Alder Lake N", "adl-n"),
    code_name("Twin Lake", "adl-n"),
    code_name("Raptor Lake", "adl-s adl-p"),
    code_name("Raptor Lake S", "adl-s"),
    code_name("Raptor Lake HX", "adl-s"),
    code_name("Raptor Lake P", "adl-p"),
    code_name("Raptor Lake U", "adl-p"),
    code_name("DG1", "dg1"),
    code_name("DG2", "dg2-g10 dg2-g11 dg2-g12"),
    code_name("Alchemist", "dg2-g10 dg2-g11 dg2-g12"),
    code_name("Arctic Sound M", "dg2-g10 dg2-g11"),
    code_name("Ponte Vecchio", "pvc pvc-vg"),
    code_name("Meteor Lake", "mtl-u mtl-h"),
    code_name("Meteor Lake U", "mtl-u"),
    code_name("Meteor Lake M", "mtl-u"),
    code_name("Meteor Lake H", "mtl-h"),
    code_name("Arrow Lake", "arl-s arl-h"),
    code_name("Arrow Lake S", "arl-s"),
    code_name("Arrow Lake HX", "arl-s"),
    code_name("Arrow Lake U", "arl-s"),
    code_name("Arrow Lake H", "arl-h"),
    code_name("Arrow Lake P", "arl-h"),
    code_name("Battlemage", "bmg-g21 bmg-g31"),
    code_name("Battlemage G21", "bmg-g21"),
    code_name("Battlemage G31", "bmg-g31"),
    code_name("Lunar Lake", "lnl-m"),
    code_name("Panther Lake", "ptl-h ptl-u"),
    code_name("Panther Lake H", "ptl-h"),
    code_name("Panther Lake U", "ptl-u"),
    code_name("Wildcat Lake", "wcl"),
    code_name("Nova Lake", "nvl-s nvl-u nvl-p"),
    code_name("Nova Lake S", "nvl-s"),
    code_name("Nova Lake HX", "nvl-s"),
    code_name("Nova Lake U", "nvl-u"),
    code_name("Nova Lake H", "nvl-u"),
    code_name("Nova Lake P", "nvl-p"),
    code_name("Crescent Island", "cri"),
];

/// Returns the acronyms of the GPUs that a Core Ultra model such as `258v` can have.
///
/// The first digit is the series, and the letters tell the die. Models that end in `f` have no GPU.
pub(super) fn of_core_ultra(model: &str) -> Option<&'static str> {
    let (number, suffix) = model.split_at_checked(3)?;
    let series = number.parse::<u32>().ok()? / 100;
    match (series, suffix) {
        (1, "h" | "hl") => Some("mtl-h"),
        (1, "u" | "ul") => Some("mtl-u"),
        (2, "v") => Some("lnl-m"),
        (2, "h") => Some("arl-h"),
        (2, "" | "k" | "t" | "u" | "hx") => Some("arl-s"),
        (3, "" | "h") => Some("ptl-h ptl-u"),
        _ => None,
    }
}
