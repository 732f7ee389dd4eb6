use crate::Status;
use crate::terminal::Terminal;
use comfy_table::{ContentArrangement, Table, presets};
use std::io::Write;
use zebin::{Device, IpVersion, Result};

#[derive(clap::Args)]
pub struct Args {
    /// An acronym, IP version, PCI id, product or family: dg2, 12.55.8, 0x56a0, A770, xe2
    query: Vec<String>,
    /// JSON
    #[arg(long)]
    json: bool,
}

fn names(versions: impl Iterator<Item = IpVersion>) -> String {
    versions.map(|version| Device::from_ip_version(version).to_string()).collect::<Vec<_>>().join(", ")
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        let query = self.query.join(" ");
        let devices = match Device::matching(&query) {
            _ if query.is_empty() => Device::all().to_vec(),
            none if none.is_empty() => vec![Device::find(&query)?],
            devices => devices,
        };
        if self.json {
            terminal.json(&serde_json::json!({ "devices": devices }))?;
            return Ok(Status::Success);
        }
        let mut table = Table::new();
        table.load_style(presets::NOTHING);
        if let Some(width) = terminal.width() {
            table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width as u16);
        }
        match devices[..] {
            [device] if Device::known(device.ip_version).is_none() => {
                writeln!(
                    terminal,
                    "{device} is not in zebin's table. Its modules can be read, and a newer ocloc may build for it."
                )?;
                return Ok(Status::Success);
            }
            [device] => describe(device, &mut table),
            _ => {
                table.set_header(["TARGET", "IP", "FAMILY", "PRODUCTS"]);
                table.add_rows(
                    devices
                        .iter()
                        .map(|it| [it.name().into(), it.ip_version.to_string(), it.family.name.into(), products(it)]),
                );
            }
        }
        for column in table.column_iter_mut() {
            column.set_padding((0, 1));
        }
        writeln!(terminal, "{}", table.trim_fmt())?;
        Ok(Status::Success)
    }
}

fn products(device: &Device) -> String {
    device.product_names().iter().map(|name| name.trim_end_matches(" Graphics")).collect::<Vec<_>>().join(", ")
}

fn describe(device: Device, table: &mut Table) {
    let family = device.family;
    let rows = [
        ("target", device.name().into()),
        ("IP version", device.ip_version.to_string()),
        ("family", format!("{} ({})", family.name, device.groups().collect::<Vec<_>>().join(", "))),
        ("also called", device.acronyms().skip(1).collect::<Vec<_>>().join(", ")),
        ("products", products(&device)),
        ("PCI ids", device.products().map(|product| format!("{:#06x}", product.pci_id)).collect::<Vec<_>>().join(", ")),
        ("hardware", format!("{}-byte registers, up to {} KiB of SLM", family.grf_bytes, family.slm_bytes >> 10)),
        (
            "runs builds for",
            names(Device::all().iter().map(|built| built.ip_version).filter(|&built| device.runs(built))),
        ),
        ("its builds also run on", names(device.also_runs_on.iter().copied())),
    ];
    table.add_rows(rows.into_iter().filter(|(_, value)| !value.is_empty()).map(|(label, value)| [label.into(), value]));
}
