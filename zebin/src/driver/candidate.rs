//! One thing that a driver may take from a file: the lone module, or a member of an archive.

use super::matching::notes_match;
use super::rules;
use crate::finding::Findings;
use crate::format::{FileType, Format, Role, SectionType};
use crate::release::history;
use crate::spirv::Demands;
use crate::{Decoded, Device, Member, Module, Release, SpirV, Target};
use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use core::cell::OnceCell;
use scroll::{LE, Pread};

/// The header of patch tokens has the gfx core after the magic and the version.
const PATCH_TOKENS_CORE_OFFSET: usize = 8;

/// Each step of reading a candidate happens on first use, since most questions need only one
/// member.
pub(super) struct Candidate<'a> {
    pub member: Option<Member<'a>>,
    pub bytes: &'a [u8],
    contents: OnceCell<CandidateContents<'a>>,
    examined: OnceCell<Examined>,
    demands: OnceCell<Demands>,
}

enum CandidateContents<'a> {
    Zebin(Box<Zebin<'a>>),
    /// An OpenCL ELF, which holds intermediate code, patch tokens or both.
    Wrapper(Box<Module<'a>>),
    /// The driver can do nothing with it, for this reason.
    Unusable(String),
}

struct Zebin<'a> {
    module: Module<'a>,
    /// The devices that it names, or the reason why its notes match none.
    target: Result<Target, String>,
}

/// What the rules found in a zebin.
pub(super) struct Examined {
    pub findings: Findings,
    /// The most shared local memory that any of its kernels declares.
    pub slm_bytes: u32,
}

/// Intermediate code, and what the driver passes to the compiler with it.
#[derive(Clone)]
pub(crate) struct Ir<'c> {
    pub bytes: &'c [u8],
    pub options: Cow<'c, str>,
    #[cfg_attr(
        not(feature = "write"),
        expect(dead_code, reason = "only a merge asks")
    )]
    pub has_spec_constants: bool,
}

impl<'a> Candidate<'a> {
    pub fn new(member: Option<Member<'a>>, bytes: &'a [u8]) -> Self {
        Self {
            member,
            bytes,
            contents: OnceCell::new(),
            examined: OnceCell::new(),
            demands: OnceCell::new(),
        }
    }

    pub fn name(&self) -> &str {
        self.member.as_ref().map_or("", |member| &member.name)
    }

    fn contents(&self) -> &CandidateContents<'a> {
        self.contents
            .get_or_init(|| CandidateContents::read(self.bytes))
    }

    pub fn module(&self) -> Option<&Module<'a>> {
        match self.contents() {
            CandidateContents::Zebin(zebin) => Some(&zebin.module),
            _ => None,
        }
    }

    pub fn target(&self) -> Option<&Target> {
        match self.contents() {
            CandidateContents::Zebin(zebin) => zebin.target.as_ref().ok(),
            _ => None,
        }
    }

    /// Tells whether the release takes its machine code for the device. The code may still fail to
    /// decode.
    pub fn has_code_for(&self, device: &Device, release: Release) -> bool {
        match self.contents() {
            CandidateContents::Zebin(zebin) => zebin
                .target
                .as_ref()
                .is_ok_and(|target| notes_match(target, device, release)),
            CandidateContents::Wrapper(wrapper) => {
                let is_for_device = patch_tokens_core(wrapper) == Some(device.family.core.number());
                is_for_device && history::LOADS_PATCH_TOKENS.contains(release)
            }
            CandidateContents::Unusable(_) => false,
        }
    }

    /// Says why it has no code for a device.
    pub fn mismatch(&self) -> String {
        let reason = match self.contents() {
            CandidateContents::Unusable(reason) => return reason.clone(),
            CandidateContents::Wrapper(_) => {
                format!("it holds {}, not a zebin", Format::of(self.bytes))
            }
            CandidateContents::Zebin(zebin) => match &zebin.target {
                Ok(target) if target.is_named() => format!("it was built for {target}"),
                Ok(_) => "no note names a device".into(),
                Err(reason) => reason.clone(),
            },
        };
        if self.ir().is_some() {
            reason
        } else {
            reason + ", and has no SPIR-V"
        }
    }

    pub fn ir(&self) -> Option<Ir<'_>> {
        let module = match self.contents() {
            CandidateContents::Zebin(zebin) => &zebin.module,
            CandidateContents::Wrapper(wrapper) => wrapper,
            CandidateContents::Unusable(_) => {
                let is_shared_spirv = self.name().starts_with(Member::GENERIC_IR)
                    && Format::of(self.bytes) == Format::SpirV;
                return is_shared_spirv.then_some(Ir {
                    bytes: self.bytes,
                    options: "".into(),
                    has_spec_constants: false,
                });
            }
        };
        let code = module
            .sections()
            .iter()
            .find(|section| matches!(section.role, Role::SpirV | Role::Pisa))?;
        let wrapper_options =
            || data_of_type(module, SectionType::OPENCL_OPTIONS).map(String::from_utf8_lossy);
        let options = module
            .build_options()
            .or_else(wrapper_options)
            .unwrap_or_default();
        let has_spec_constants = module.spec_constants().next().is_some();
        (!code.data.is_empty()).then_some(Ir {
            bytes: &code.data,
            options,
            has_spec_constants,
        })
    }

    pub fn spirv(&self) -> Option<SpirV<'_>> {
        SpirV::parse(self.ir()?.bytes).ok()
    }

    pub fn demands(&self) -> &Demands {
        self.demands
            .get_or_init(|| self.spirv().as_ref().map(Demands::of).unwrap_or_default())
    }

    /// Returns what the rules find, if it is a zebin.
    pub fn examined(&self, shared: Option<&Candidate<'_>>) -> Option<&Examined> {
        if self.examined.get().is_none() {
            self.examine(shared);
        }
        self.examined.get()
    }

    /// Applies the rules and keeps their findings. It returns the decoded module, so that nobody
    /// decodes it twice.
    pub fn examine(&self, shared: Option<&Candidate<'_>>) -> Option<Decoded<'_>> {
        let rules::Examination { findings, decoded } =
            rules::examine(self.module()?, shared.and_then(Candidate::spirv));
        let kernels = decoded.iter().flat_map(|decoded| &decoded.zeinfo().kernels);
        let slm_bytes = kernels
            .map(|kernel| kernel.execution_env.slm_size as u32)
            .max()
            .unwrap_or(0);
        self.examined.get_or_init(|| Examined {
            findings,
            slm_bytes,
        });
        decoded
    }
}

impl<'a> CandidateContents<'a> {
    fn read(bytes: &'a [u8]) -> Self {
        let contents = match Format::of(bytes) {
            Format::OpenClIr | Format::PatchTokens => {
                Module::parse_elf(bytes).map(|wrapper| Self::Wrapper(wrapper.into()))
            }
            _ => Module::parse(bytes).map(Self::of_module),
        };
        contents.unwrap_or_else(|error| Self::Unusable(error.to_string()))
    }

    fn of_module(module: Module<'a>) -> Self {
        let file_type = module.header().file_type;
        if !matches!(file_type, FileType::REL | FileType::ZEBIN_EXE) {
            return Self::Unusable(format!("the driver does not load e_type {file_type}"));
        }
        let target = match rules::usable_notes(&module) {
            Ok(_) => Ok(module.target()),
            Err(error) => Err(error.to_string()),
        };
        Self::Zebin(Zebin { module, target }.into())
    }
}

fn data_of_type<'m>(module: &'m Module<'_>, kind: SectionType) -> Option<&'m [u8]> {
    module
        .sections()
        .iter()
        .find(|section| section.kind == kind)
        .map(|section| &*section.data)
}

fn patch_tokens_core(wrapper: &Module<'_>) -> Option<u32> {
    data_of_type(wrapper, SectionType::OPENCL_DEVICE_BINARY)?
        .pread_with(PATCH_TOKENS_CORE_OFFSET, LE)
        .ok()
}
