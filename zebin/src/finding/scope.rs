//! The drivers and devices that a finding applies to.

use crate::release::history;
use crate::{Api, Device, Release, Releases};

/// One way of loading a module.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Situation {
    /// The GPU, or `None` for a module whose notes name no known one.
    pub device: Option<Device>,
    pub api: Api,
    pub release: Release,
    /// Whether the module or its archive has intermediate code to compile again.
    pub has_ir: bool,
}

impl Situation {
    /// Returns the API whose code loads the module, which is not always the one that was called.
    pub fn loader(&self) -> Api {
        let is_crescent_island = self
            .device
            .is_some_and(|device| device.family.abbreviation == "cri");
        if is_crescent_island && history::RUNS_OPENCL_ON_LEVEL_ZERO.contains(self.release) {
            return Api::LevelZero;
        }
        self.api
    }
}

/// The situations in which a finding holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scope {
    releases: Releases,
    loader: Option<Api>,
    caller: Option<Api>,
    has_ir: Option<bool>,
    only_without_ray_tracing: bool,
}

impl Scope {
    pub const ALWAYS: Self = Self::of(Releases::ALL);

    pub const fn of(releases: Releases) -> Self {
        Self {
            releases,
            loader: None,
            caller: None,
            has_ir: None,
            only_without_ray_tracing: false,
        }
    }

    /// Limits it to the loading code of one API.
    pub const fn through(self, api: Api) -> Self {
        Self {
            loader: Some(api),
            ..self
        }
    }

    /// Limits it to the programs that call one API, whichever code does the loading.
    pub const fn called_from(self, api: Api) -> Self {
        Self {
            caller: Some(api),
            ..self
        }
    }

    pub const fn with_ir(self) -> Self {
        Self {
            has_ir: Some(true),
            ..self
        }
    }

    pub const fn without_ir(self) -> Self {
        Self {
            has_ir: Some(false),
            ..self
        }
    }

    pub const fn without_ray_tracing(self) -> Self {
        Self {
            only_without_ray_tracing: true,
            ..self
        }
    }

    pub fn includes(&self, situation: &Situation) -> bool {
        let lacks_ray_tracing = || {
            situation
                .device
                .is_some_and(|device| !device.has_ray_tracing())
        };
        self.releases.contains(situation.release)
            && self.loader.is_none_or(|api| api == situation.loader())
            && self.caller.is_none_or(|api| api == situation.api)
            && self.has_ir.is_none_or(|has_ir| has_ir == situation.has_ir)
            && (!self.only_without_ray_tracing || lacks_ray_tracing())
    }
}
