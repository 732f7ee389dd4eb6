//! `zebin devices`

use crate::terminal::Terminal;
use crate::{Status, render};
use serde::Serialize;
use std::io::Write;
use zebin::{Device, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Any name of a GPU or a family: dg2, 12.55.8, 0x56a0, A770, xe2, "Core Ultra 7 258V", or a
    /// line of lspci
    query: Vec<String>,
    /// JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listed<'d> {
    #[serde(flatten)]
    device: &'d Device,
    installed: bool,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        let devices = self.devices()?;
        let installed = Device::installed();
        if self.json {
            let listed: Vec<_> = devices
                .iter()
                .map(|device| Listed {
                    device,
                    installed: installed.contains(device),
                })
                .collect();
            terminal.json(&serde_json::json!({ "devices": listed }))?;
            return Ok(Status::Success);
        }
        let text = match &devices[..] {
            [device] => {
                render::devices::description(device, installed.contains(device), terminal.look)
            }
            _ => render::devices::list(&devices, &installed, terminal.look),
        };
        writeln!(terminal, "{text}")?;
        Ok(Status::Success)
    }

    fn devices(&self) -> Result<Vec<Device>> {
        let query = self.query.join(" ");
        if query.is_empty() {
            return Ok(Device::all().to_vec());
        }
        let matching = Device::matching(&query);
        // For a miss, `find` has the error with the suggestions.
        if matching.is_empty() {
            Device::find_all([query])
        } else {
            Ok(matching)
        }
    }
}
