//! Names the driver that a command is about.

use zebin::{Api, Driver, Release};

#[derive(clap::Args)]
pub struct DriverOptions {
    /// The API that has to load the file: level-zero or opencl
    #[arg(long, value_name = "API", default_value = "level-zero")]
    api: Api,
    /// The driver's release, as 24.35 or as clinfo prints it [default: the newest that supports the
    /// device]
    #[arg(long, value_name = "RELEASE")]
    driver: Option<Release>,
}

impl DriverOptions {
    pub fn driver(&self) -> Driver {
        Driver::new(self.api, self.driver)
    }
}
