//! The fuzz targets and their first inputs. The test suite runs both too, with seeded mutations.

pub mod seeds;
pub mod targets;
