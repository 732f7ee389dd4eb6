//! Finding devices by name.

use crate::support::*;
use zebin::Device;

#[test]
fn devices_are_found_by_any_name_in_any_case() {
    for (names, ip_version) in [
        (
            &[
                "DG2",
                "acm-g10",
                "0x56A0",
                "56a0",
                "8086:56a0",
                "a770",
                "Arc A770",
                "ACM_G10",
            ][..],
            "12.55.8",
        ),
        (
            &["b580", "BMG", "0xe20b", "Intel(R) Arc(TM) B580 Graphics"],
            "20.1.0",
        ),
        (
            &["Max 1550", "pvc", "0x0bd5", "Data Center GPU Max 1100"],
            "12.60.7",
        ),
        (&["Lunar Lake", "lnl", "lnl-m"], "20.4.4"),
        (&["40.1.2"], "40.1.2"),
    ] {
        for name in names {
            assert_eq!(device(name).ip_version.to_string(), ip_version, "{name}");
        }
    }
    assert!(
        Device::find("UHD Graphics")
            .unwrap_err()
            .to_string()
            .contains("several")
    );
    assert!(Device::find("").is_err() && Device::find("a7").is_err());
    Sandbox::new()
        .zebin("devices max 1550")
        .expect(0, &["pvc", "12.60.7", "runs builds for"]);
}

#[test]
fn a_device_that_the_table_lacks_still_reads() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "new.bin",
        bytes_of(builder("40.1.2").kernel(kernel("k"), CODE)),
    );
    assert_eq!(
        sandbox.zebin("dump new.bin --json").json()["modules"][0]["ip_version"],
        "40.1.2"
    );
    sandbox
        .zebin("check new.bin --device 40.1.2")
        .expect(0, &["native"]);
}
