//! GPUs as text: a list of several, or all about one.

use super::table::draw_wrapped;
use crate::terminal::Look;
use comfy_table::Table;
use zebin::{Device, IpVersion, Releases};

const INSTALLED: &str = "in this machine";

pub fn list(devices: &[Device], installed: &[Device], look: Look) -> String {
    let mut table = Table::new();
    table.set_header(["TARGET", "IP", "FAMILY", "PRODUCTS"]);
    for device in devices {
        let mut products = Vec::new();
        let mut target = device.name().into_owned();
        if installed.contains(device) {
            target += " *";
        }
        let builder = Device::from_ip_version(device.ip_version);
        if builder != *device {
            products.push(format!("(the same build as {})", builder.name()));
        }
        products.extend(product_names(device));
        table.add_row([
            target,
            device.ip_version.to_string(),
            device.family.name.into(),
            products.join(", "),
        ]);
    }
    let mut text = draw_wrapped(table, look);
    if devices.iter().any(|device| installed.contains(device)) {
        text += &format!("\n* {INSTALLED}");
    }
    text
}

pub fn description(device: &Device, is_installed: bool, look: Look) -> String {
    if Device::known(device.ip_version).is_none() {
        return format!(
            "{device} is not in zebin's table. Its modules can be read, and a newer ocloc may \
             build for it."
        );
    }
    let family = device.family;
    let groups: Vec<_> = device.groups().collect();
    let other_acronyms: Vec<_> = device.acronyms().skip(1).collect();
    let pci_ids: Vec<_> = device
        .products()
        .map(|product| format!("{:#06x}", product.pci_id))
        .collect();
    let mut table = Table::new();
    let mut add = |label: &str, value: String| {
        if !value.is_empty() {
            table.add_row([label.into(), value]);
        }
    };
    add(
        "target",
        if is_installed {
            format!("{} ({INSTALLED})", device.name())
        } else {
            device.name().into()
        },
    );
    add("IP version", device.ip_version.to_string());
    add("family", format!("{} ({})", family.name, groups.join(", ")));
    add("also called", other_acronyms.join(", "));
    add("products", product_names(device).join(", "));
    add("PCI ids", pci_ids.join(", "));
    add(
        "hardware",
        format!(
            "{}-byte registers, up to {} KiB of SLM",
            family.grf_bytes,
            family.slm_bytes >> 10
        ),
    );
    add("driver releases", Releases::supporting(device).to_string());
    add("runs builds for", names_of(&device.runs_builds_for()));
    add("its builds also run on", names_of(device.also_runs_on));
    draw_wrapped(table, look)
}

fn product_names(device: &Device) -> Vec<String> {
    device
        .product_names()
        .iter()
        .map(|name| name.trim_end_matches(" Graphics").into())
        .collect()
}

fn names_of(versions: &[IpVersion]) -> String {
    let names: Vec<_> = versions
        .iter()
        .map(|&version| Device::from_ip_version(version).to_string())
        .collect();
    names.join(", ")
}
