//! Sorts the further arguments that a user passes on to ocloc.

use super::options;
use crate::{Device, IpVersion, Result};
use std::ffi::OsString;
use std::path::PathBuf;

const OWN_FLAGS: [&str; 6] = [
    "-file",
    "-device",
    "-o",
    "-output",
    "-out_dir",
    "-output_no_suffix",
];
/// With one of these, ocloc writes something other than the module, which a build would throw away.
const OTHER_OUTPUT_FLAGS: [&str; 8] = [
    "-spv_only",
    "-cpp_file",
    "-gen_file",
    "-llvm_text",
    "-llvm_bc",
    "-options_name",
    "--help",
    "-h",
];
/// ocloc's own cache serves stale code after a header changes.
const CACHE_FLAGS: [&str; 2] = ["-allow_caching", "-cache_dir"];
/// These only change the code, so they can be a part of a cache key.
const PLAIN_FLAGS: [&str; 6] = [
    "-exclude_ir",
    "-32",
    "-64",
    "-spirv_input",
    "-llvm_input",
    "-force_stos_opt",
];
const PLAIN_FLAGS_WITH_VALUE: [&str; 4] = [
    "-revision_id",
    "-stateful_address_mode",
    "-heapless_mode",
    "--format",
];

/// The further arguments, by what has to be done with them.
#[derive(Default)]
pub(super) struct Arguments {
    /// ocloc would keep only the last `-options`, so they are joined with ours.
    pub options: String,
    pub internal_options: String,
    pub device_options: Vec<DeviceOptions>,
    pub spec_constants: Option<PathBuf>,
    /// The arguments that go to ocloc as they are.
    pub passed_on: Vec<OsString>,
    /// Whether one of those might read or write a file.
    pub has_unknown: bool,
}

/// Options for some devices. ocloc applies them only if it recognises the spelling, so we do that
/// ourselves.
pub(super) struct DeviceOptions {
    pub devices: Vec<IpVersion>,
    pub options: String,
}

impl Arguments {
    pub fn parse(words: &[OsString]) -> Result<Self> {
        let mut arguments = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let flag = &*word.to_string_lossy();
            let mut value = || {
                words
                    .next()
                    .ok_or_else(|| error!(InvalidInput, "{flag} needs a value"))
            };
            match flag {
                "-options" => options::append(&mut arguments.options, &value()?.to_string_lossy()),
                "-internal_options" => {
                    options::append(&mut arguments.internal_options, &value()?.to_string_lossy())
                }
                "-device_options" => arguments.add_device_options(value()?, value()?)?,
                "-spec_const" => arguments.spec_constants = Some(value()?.into()),
                // It loses diagnostics, and ocloc's chatter is dropped anyway.
                "-q" | "-qq" => {}
                _ if PLAIN_FLAGS_WITH_VALUE.contains(&flag) => {
                    arguments.passed_on.extend([word.clone(), value()?.clone()])
                }
                _ => {
                    refuse_unusable(flag)?;
                    arguments.has_unknown |= !PLAIN_FLAGS.contains(&flag);
                    arguments.passed_on.push(word.clone());
                }
            }
        }
        Ok(arguments)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.passed_on.iter().any(|word| word == flag)
    }

    fn add_device_options(&mut self, names: &OsString, options: &OsString) -> Result<()> {
        options::refuse_unquoted_igc_options(&options.to_string_lossy())?;
        for name in names.to_string_lossy().split(',') {
            let devices: Vec<_> = Device::matching(name)
                .iter()
                .map(|device| device.ip_version)
                .collect();
            if devices.is_empty() {
                // Only a newer ocloc may know this device.
                self.passed_on
                    .extend(["-device_options".into(), name.into(), options.clone()]);
                self.has_unknown = true;
            }
            self.device_options.push(DeviceOptions {
                devices,
                options: options.to_string_lossy().into(),
            });
        }
        Ok(())
    }
}

fn refuse_unusable(flag: &str) -> Result<()> {
    let reason = if OWN_FLAGS.contains(&flag) {
        "zebin names the input, device and output"
    } else if OTHER_OUTPUT_FLAGS.contains(&flag) {
        "a build keeps only the module, so that output would be lost; run ocloc itself for it"
    } else if CACHE_FLAGS.contains(&flag) {
        "ocloc's cache does not notice a changed header, so zebin uses its own"
    } else {
        return options::refuse_unquoted_igc_options(flag);
    };
    Err(error!(InvalidInput, "{flag} cannot be passed on: {reason}"))
}
