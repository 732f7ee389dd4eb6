//! The rules for how a kernel reaches its buffers and images.

use super::Reporter;
use super::arguments::{Kind, Kinds};
use crate::finding::{Code, Scope};
use crate::release::history;
use zeinfo_schema::{AddressMode, ArgType, Kernel};

/// The ways in which a kernel addresses one kind of argument, apart from plain pointers.
#[derive(Clone, Copy, Default)]
struct Modes {
    stateful: bool,
    bindless: bool,
}

impl Modes {
    fn add(&mut self, mode: Option<AddressMode>) {
        self.stateful |= mode == Some(AddressMode::Stateful);
        self.bindless |= mode == Some(AddressMode::Bindless);
    }

    fn is_mixed(self) -> bool {
        self.stateful && self.bindless
    }
}

#[derive(Default)]
pub(super) struct Addressing {
    buffers: Modes,
    images: Modes,
    /// The constants, the variables or the debugger have an entry in the binding table.
    has_implicit_entry: bool,
    /// A buffer argument has a surface state, bound or bindless.
    has_buffer_surface: bool,
}

impl Addressing {
    pub fn of(kernel: &Kernel<'_>, kinds: &Kinds) -> Self {
        let mut found = Self {
            has_implicit_entry: kernel.debug_env.sip_surface_bti == 0,
            ..Self::default()
        };
        for field in &kernel.payload_arguments {
            let is_bindless = field.addrmode == Some(AddressMode::Bindless);
            if matches!(field.arg_type, ArgType::ConstBase | ArgType::GlobalBase) {
                found.buffers.bindless |= is_bindless;
                found.has_implicit_entry |= !is_bindless && field.bti_value != -1;
            }
            match kinds.get(field.arg_index) {
                Some(Kind::Pointer) => {
                    found.buffers.add(field.addrmode);
                    found.has_buffer_surface |= is_bindless;
                }
                Some(Kind::Image) => found.images.add(field.addrmode),
                _ => {}
            }
        }
        for entry in &kernel.binding_table_indices {
            found.has_buffer_surface |= kinds.get(entry.arg_index) == Some(Kind::Pointer);
        }
        found
    }

    pub fn is_bindless(&self) -> bool {
        self.buffers.bindless || self.images.bindless
    }

    pub fn check(&self, must_be_stateless: bool, reporter: &mut Reporter<'_>) {
        if self.buffers.is_mixed()
            || self.images.is_mixed()
            || self.is_bindless() && self.has_implicit_entry
        {
            reporter.add(
                Code::MixedAddressing,
                "it mixes bindless arguments with binding table entries",
            );
        }
        if must_be_stateless && self.has_buffer_surface {
            let scope = Scope::of(history::REFUSES_STATEFUL_BUFFERS);
            reporter.add_in(
                scope,
                Code::StatefulBuffer,
                "Xe3p's driver refuses stateful and bindless buffer arguments",
            );
        }
    }
}
