//! Quick, seeded runs of the fuzz targets, and the inputs of faults that fuzzing found.

#[path = "../fuzz/src/seeds.rs"]
mod seeds;
#[path = "../fuzz/src/targets.rs"]
mod targets;

use crate::support::root;

fn mutate(seed: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..random.usize(1..4) {
        // The tables of a module are at its end.
        let at = if random.bool() {
            random.usize(..=bytes.len())
        } else {
            bytes.len().saturating_sub(random.usize(..1200))
        };
        let end = (at + random.usize(1..9)).min(bytes.len());
        match random.u8(..5) {
            0 => drop(bytes.drain(at..end)),
            1 => bytes.insert(at, *random.choice(b" \n-:#'\"[]0\t\r").unwrap()),
            2 => bytes[at..end].fill(random.choice([0, 0xff]).unwrap()),
            _ => {
                if let Some(byte) = bytes[at..end].first_mut() {
                    *byte = random.u8(..);
                }
            }
        }
    }
    bytes
}

#[test]
fn mutated_inputs_and_past_faults_keep_every_invariant() {
    let mut random = fastrand::Rng::with_seed(2);
    for (name, target) in targets::ALL {
        let seeds = seeds::of(name, &root().join("fixtures/bin"));
        let regressions = std::fs::read_dir(root().join("tests/fuzz/regressions").join(name))
            .into_iter()
            .flatten();
        for entry in regressions {
            target(&std::fs::read(entry.unwrap().path()).unwrap());
        }
        for seed in &seeds {
            target(seed);
        }
        for round in 0..400 {
            let mutated = mutate(&seeds[round % seeds.len()], &mut random);
            target(&mutated);
        }
    }
}
