//! Fills `corpus/TARGET` with inputs made from the fixtures.

fn main() -> std::io::Result<()> {
    let here = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    for (target, _) in zebin_fuzz::targets::ALL {
        let folder = here.join("corpus").join(target);
        std::fs::create_dir_all(&folder)?;
        for (index, seed) in zebin_fuzz::seeds::of(target, &here.join("../../fixtures/bin"))
            .iter()
            .enumerate()
        {
            std::fs::write(folder.join(format!("seed-{index}")), seed)?;
        }
    }
    Ok(())
}
