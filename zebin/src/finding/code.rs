//! The kinds of finding, each with its name, severity and advice.

/// How much a [`Finding`](super::Finding) matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "lowercase")
)]
pub enum Severity {
    /// The driver lets it through, but it is likely wrong.
    Warning,
    /// The driver refuses the module or aborts, the code is broken, or a gate is not met.
    Error,
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $advice:literal,)*) => {
        /// The kind of a [`Finding`](super::Finding). Names are stable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`: ", $advice, ".")] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Code] = &[$(Self::$variant,)*];

            /// Returns its stable name.
            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            /// Returns how much it matters.
            pub fn severity(self) -> Severity {
                [$(Severity::$severity,)*][self as usize]
            }

            /// Returns advice on what to do about it.
            pub fn advice(self) -> &'static str {
                [$($advice,)*][self as usize]
            }
        }
    };
}

codes! {
    Malformed "malformed" Error "get an undamaged copy, or rebuild",
    FileType "file-type" Error "load the module that this was made from, or set e_type to 1",
    Section "section" Error "remove the section, or give it type misc",
    DuplicateSection "duplicate-section" Error "keep one of them",
    EntrySize "entry-size" Error "set sh_entsize to the size of one entry",
    Notes "notes" Error "write the notes with 4-byte padding and a version of 1.x",
    NoTarget "no-target" Error "add the notes that name a device",
    ZeInfoSyntax "zeinfo-syntax" Error "write it as IGC does; `zebin pack` converts any YAML",
    ZeInfoVersion "zeinfo-version" Error "use a version of 1.x",
    UnknownKey "unknown-key" Error "remove the key, or correct its spelling",
    UnknownValue "unknown-value" Error "use a value that the driver knows",
    KernelName "kernel-name" Error "give the kernel a name without `kernels_misc_info` in it",
    MissingCode "missing-code" Error "add the section, or remove the kernel from the zeinfo",
    MissingData "missing-data" Error "add the data section with type progbits, or remove what refers to it",
    Simd "simd" Error "set execution_env.simd_size to 1, 8, 16 or 32",
    SlmMode "slm-mode" Error "set slm_alloc_mode to 0 or 1",
    SlmSize "slm-size" Error "use less shared local memory, or another device",
    LocalIds "local-ids" Error "use offset 0 and room for one to three channels",
    ArgumentSize "argument-size" Error "use a size that this arg_type allows",
    ArgumentKind "argument-kind" Error "describe each argument as one kind, with the keys that it needs",
    MixedAddressing "mixed-addressing" Error "use bindless or stateful addressing, not both",
    BindingTable "binding-table" Error "name a pointer or image argument",
    Sampler "sampler" Error "give the sampler a sampler_index that the kernel has",
    MemoryBuffer "memory-buffer" Error "use a positive size, scratch slots 0 and 1 once each, and global only for private_space",
    SymbolRange "symbol-range" Error "correct the symbol's value or size",
    OrphanCode "orphan-code" Error "list the section's kernel in the zeinfo, and keep global functions in one section",
    RelocationType "relocation-type" Error "use type 1, 2 or 3, or in code also 4 or 7",
    RelocationRange "relocation-range" Error "correct the relocation's offset or symbol",
    MissingFunction "missing-function" Error "add the function to `functions` in the zeinfo",
    IabVersion "iab-version" Error "set note 8 to the layout that the code was built for: 0, 1 or 2",
    CachePolicy "cache-policy" Error "rebuild with a newer ocloc, keep the SPIR-V, or set l1_cache_policy to wb",
    ScratchSize "scratch-size" Error "make the kernel spill less, or use less private memory",
    GroupSize "group-size" Error "require a smaller work group, with at least 1 in each dimension",
    RayTracing "ray-tracing" Error "leave the kernel out of the build for this device",
    HostAccess "host-access" Error "name a variable or constant that the module defines, without quotes",
    StatefulBuffer "stateful-buffer" Error "rebuild with stateless addressing, which is the default for this device",
    Bindless "bindless" Error "keep the SPIR-V, or load the module through Level Zero",
    Unresolved "unresolved" Error "define the symbol in this module",
    DriverRelease "driver-release" Error "use another driver release, or build with the ocloc of this one",
    InvalidCode "invalid-code" Error "use machine code for this device, or text in a file that ends in .asm",
    CodeEnd "code-end" Error "end every path in a send with EOT, or in a function with `ret`",
    BranchTarget "branch-target" Error "branch to a label",
    EntryPoint "entry-point" Error "point at an instruction, or unpack the code as text and edit that",
    RelocationTarget "relocation-target" Error "move it with its instruction, or unpack the code as text and edit that",
    RegisterCount "register-count" Error "raise grf_count, or use lower registers",
    UndeclaredUse "undeclared-use" Error "add the key to the execution_env",
    Gate "gate" Error "change the kernel, or the gate",
    Import "import" Warning "link a module that defines it before creating any kernel",
    SymbolOverrun "symbol-overrun" Warning "correct the symbol's value or size",
    Recompiled "recompiled" Warning "to avoid the delay, rebuild without the cause or use the other API",
    InvalidKernel "invalid-kernel" Warning "do not launch it on this device, or remove what the device lacks",
    MissingKernel "missing-kernel" Warning "build again, and read the compiler's messages about this kernel",
    RequiredLibrary "required-library" Warning "install the library beside the driver",
    NoNativeCode "no-native-code" Warning "build it for the devices that should not have to compile it",
    IgnoredKey "ignored-key" Warning "remove the key, or correct its spelling",
    LostKeys "lost-keys" Warning "remove the empty key",
    IgnoredSection "ignored-section" Warning "check its name",
    IgnoredNote "ignored-note" Warning "check its owner, type and size",
    UnusedCode "unused-code" Warning "list the kernel in the zeinfo, or remove the section",
    DuplicateKernel "duplicate-kernel" Warning "keep one of them",
    NewerVersion "newer-version" Warning "check that the driver is as new as the compiler",
    UnknownIabVersion "unknown-iab-version" Warning "set note 8 to 0, 1 or 2",
    LateZeInfo "late-zeinfo" Warning "put kernels_misc_info after the other keys, and write it as IGC does",
    Implausible "implausible" Warning "correct the value",
    Overlap "overlap" Warning "give each argument its own bytes",
    ArgumentIndex "argument-index" Warning "number the arguments from 0 without gaps",
    NewerDriver "newer-driver" Warning "change it before the driver is upgraded",
    UnusedDeclaration "unused-declaration" Warning "remove the key",
    MissingWait "missing-wait" Warning "add the wait to the instruction, or to a `sync.nop` before it",
    RoundTrip "round-trip" Warning "report this as a fault of zebin, with the file",
}

impl Code {
    /// Tells whether the driver meets this fault while it decodes a module, before it links it or
    /// creates kernels.
    pub(crate) fn stops_decoding(self) -> bool {
        use Code::*;
        let is_met_in_linking = matches!(
            self,
            SymbolRange
                | OrphanCode
                | RelocationType
                | RelocationRange
                | MissingFunction
                | IabVersion
                | Unresolved
        );
        let is_met_with_kernels =
            matches!(self, MissingData | SlmSize | ScratchSize | StatefulBuffer);
        !is_met_in_linking && !is_met_with_kernels
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
