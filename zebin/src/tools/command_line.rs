//! The arguments that ocloc gets, and the requests that are refused before it starts.

use super::Build;
use crate::format::Format;
use crate::{Error, Result, SpirV};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

/// The name of ocloc's output. Release 22.43 leaves out the `.bin`.
pub(super) const OUTPUTS: [&str; 2] = ["out.bin", "out"];
const OWN_FLAGS: [&str; 7] = ["-file", "-device", "-o", "-output", "-out_dir", "-output_no_suffix", "-spv_only"];

/// One source file, ready to be compiled for any device.
pub(super) struct Invocation {
    /// ocloc runs here, the only place where it finds the headers beside the source.
    pub folder: PathBuf,
    pub file_name: PathBuf,
    pub format: Format,
    pub options: String,
    pub internal_options: String,
    pub extra: Vec<OsString>,
}

/// Splits options as the front end does: at spaces outside double quotes, with backslash escapes.
pub(super) fn split_options(options: &str) -> Vec<(String, &str)> {
    let (mut words, mut rest) = (Vec::new(), options.trim_start());
    while !rest.is_empty() {
        let (mut word, mut is_quoted, mut chars) = (String::new(), false, rest.char_indices());
        let end = loop {
            match chars.next() {
                None => break rest.len(),
                Some((at, c)) if c.is_whitespace() && !is_quoted => break at,
                Some((_, '"')) => is_quoted = !is_quoted,
                Some((_, '\\')) => word.extend(chars.next().map(|(_, c)| c)),
                Some((_, c)) => word.push(c),
            }
        };
        words.push((word, &rest[..end]));
        rest = rest[end..].trim_start();
    }
    words
}

fn quote(word: &str) -> String {
    let escaped = word.replace('\\', "\\\\").replace('"', "\\\"");
    if word.contains(char::is_whitespace) { format!("\"{escaped}\"") } else { escaped }
}

/// Release 24.35 loops forever on it, and 26.27 builds without the setting.
fn check_igc_options(text: &str) -> Result<()> {
    let is_quoted = |value: &str| value.trim_start().strip_prefix('\'').is_some_and(|rest| rest.contains('\''));
    match text.split("-igc_opts").skip(1).all(is_quoted) {
        true => Ok(()),
        false => Err(error!(
            InvalidInput,
            "-igc_opts needs its value in single quotes, as in --options \"-igc_opts 'Name=1'\""
        )),
    }
}

fn check_source(bytes: &[u8]) -> Result<Format> {
    match Format::of(bytes) {
        _ if bytes.is_empty() => Err(error!(InvalidInput, "the source is empty")),
        Format::SpirV if SpirV::parse(bytes)?.is_shader() => Err(error!(
            InvalidInput,
            "this SPIR-V is for Vulkan (capability Shader); ocloc needs OpenCL's (capability Kernel)"
        )),
        Format::Other if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") => {
            Err(error!(InvalidInput, "the source is UTF-16; save it as UTF-8"))
        }
        format @ (Format::SpirV | Format::Bitcode | Format::Other) => Ok(format),
        compiled => Err(error!(
            InvalidInput,
            "this is already compiled ({compiled}); the source must be OpenCL C, SPIR-V or LLVM bitcode"
        )),
    }
}

impl Invocation {
    pub fn new(build: &Build, source: &[u8]) -> Result<Self> {
        let format = check_source(source).map_err(|error| error.at(build.source.display()))?;
        let path = std::path::absolute(&build.source).map_err(Error::io(&build.source))?;
        let folder = path.parent().unwrap_or(&path).canonicalize().map_err(Error::io(&build.source))?;
        let name = PathBuf::from(path.file_name().unwrap_or_default());
        let file_name =
            if name.as_os_str().as_encoded_bytes().starts_with(b"-") { Path::new(".").join(name) } else { name };
        let mut this = Self {
            folder,
            file_name,
            format,
            options: build.options.clone(),
            internal_options: build.internal_options.clone(),
            extra: Vec::new(),
        };

        let mut arguments = build.ocloc_arguments.iter();
        while let Some(argument) = arguments.next() {
            let mut value =
                || arguments.next().ok_or_else(|| error!(InvalidInput, "{} needs a value", argument.display()));
            match &*argument.to_string_lossy() {
                // ocloc would keep only the last of each.
                "-options" => append(&mut this.options, &value()?.to_string_lossy()),
                "-internal_options" => append(&mut this.internal_options, &value()?.to_string_lossy()),
                "-spec_const" => this.extra.extend([argument.clone(), this.reach(value()?.as_ref())?.into()]),
                // It loses diagnostics, and ocloc's chatter is dropped anyway.
                "-q" | "-qq" => {}
                flag if OWN_FLAGS.contains(&flag) => {
                    return Err(error!(
                        InvalidInput,
                        "{flag} cannot be passed on: zebin names the input, device and output"
                    ));
                }
                other => check_igc_options(other).map(|()| this.extra.push(argument.clone()))?,
            }
        }
        this.options = this.with_reachable_includes(&this.options)?;
        this.internal_options = this.with_reachable_includes(&this.internal_options)?;
        for folder in &build.include_dirs {
            let option = format!("-I {}", quote(&this.reach(folder)?.to_string_lossy()));
            append(&mut this.options, &option);
        }
        for define in &build.defines {
            append(&mut this.options, &format!("-D{}", quote(define)));
        }
        check_igc_options(&this.options)?;
        check_igc_options(&this.internal_options)?;
        Ok(this)
    }

    /// The user's path as seen from ocloc's folder. It stays relative, since options end up in the module.
    fn reach(&self, path: &Path) -> Result<PathBuf> {
        let here = std::env::current_dir().and_then(std::fs::canonicalize)?;
        if path.is_absolute() || here == self.folder {
            return Ok(path.into());
        }
        let shared = here.components().zip(self.folder.components()).take_while(|(a, b)| a == b).count();
        let up = self.folder.components().skip(shared).map(|_| Component::ParentDir);
        Ok(up.chain(here.components().skip(shared)).collect::<PathBuf>().join(path))
    }

    fn with_reachable_includes(&self, options: &str) -> Result<String> {
        let (mut result, mut is_folder, mut has_moved) = (String::new(), false, false);
        for (word, written) in split_options(options) {
            let folder = if is_folder {
                Some(("", &*word))
            } else {
                word.strip_prefix("-I").filter(|rest| !rest.is_empty()).map(|rest| ("-I", rest))
            };
            match folder.map(|(flag, folder)| (flag, Path::new(folder), self.reach(folder.as_ref()))) {
                Some((flag, folder, Ok(reached))) if reached != folder => {
                    has_moved = true;
                    append(&mut result, &format!("{flag}{}", quote(&reached.to_string_lossy())));
                }
                _ => append(&mut result, written),
            }
            is_folder = word == "-I";
        }
        Ok(if has_moved { result } else { options.into() })
    }

    /// All arguments but the output folder.
    pub fn arguments(&self, device: &str) -> Vec<OsString> {
        let mut arguments: Vec<OsString> = vec!["-file".into(), self.file_name.clone().into()];
        let mut add = |words: &[&str]| arguments.extend(words.iter().map(OsString::from));
        add(&["-device", device, "-output", OUTPUTS[1], "-output_no_suffix", "--format", "zebin"]);
        match self.format {
            Format::SpirV => add(&["-spirv_input"]),
            Format::Bitcode => add(&["-llvm_input"]),
            _ => {}
        }
        for (flag, value) in [("-options", &self.options), ("-internal_options", &self.internal_options)] {
            if !value.is_empty() {
                add(&[flag, value]);
            }
        }
        arguments.extend(self.extra.iter().cloned());
        arguments
    }
}

fn append(options: &mut String, more: &str) {
    if !options.is_empty() {
        options.push(' ');
    }
    options.push_str(more);
}
