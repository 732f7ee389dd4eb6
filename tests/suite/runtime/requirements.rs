//! What a kernel needs through the functions that it calls.

use crate::support::*;
use zebin::format::RelocationType;
use zebin::{Module, Part, zeinfo};

#[test]
fn only_the_kernel_with_a_function_pointer_needs_the_printf_buffer() {
    for name in ["pointers.dg2.26.27.bin", "pointers.bmg-g21.26.27.bin"] {
        let bytes = fixture(name);
        let module = Module::parse(&bytes).unwrap();
        for (kernel, expected) in [("dispatch", true), ("neighbour", false)] {
            let needs = module
                .decode()
                .unwrap()
                .kernel(kernel)
                .unwrap()
                .requirements();
            assert_eq!(
                (needs.needs_printf_buffer, needs.needs_implicit_args),
                (expected, expected)
            );
            assert_eq!(
                module
                    .decode_kernel(kernel)
                    .unwrap()
                    .kernel(kernel)
                    .unwrap()
                    .requirements(),
                needs
            );
        }
    }
}

#[test]
fn needs_travel_along_a_long_chain_of_calls_that_ends_in_a_cycle() {
    let names: Vec<_> = (0..20_000).map(|index| format!("f{index}")).collect();
    let code = vec![1; 16 * names.len()];
    let mut builder = builder("dg2")
        .kernel(kernel("caller"), CODE)
        .kernel(kernel("idle"), CODE)
        .function_code(&code);
    for (index, name) in names.iter().enumerate() {
        let is_last = index + 1 == names.len();
        let execution_env = zeinfo::ExecutionEnv {
            require_assert_buffer: is_last,
            barrier_count: 3 * i32::from(is_last),
            ..env()
        };
        builder = builder.function(
            zeinfo::Function {
                name,
                execution_env,
                ..Default::default()
            },
            16 * index as u64,
            16,
        );
        builder = builder.relocation(
            Part::Functions,
            16 * index as u64,
            RelocationType::ADDRESS_LOW,
            names.get(index + 1).unwrap_or(&names[5]),
            0,
        );
    }
    let module = builder
        .relocation(
            Part::Kernel("caller"),
            0,
            RelocationType::ADDRESS_LOW,
            "f0",
            0,
        )
        .build()
        .unwrap();
    let needs: Vec<_> = module
        .decode()
        .unwrap()
        .kernels()
        .map(|it| it.requirements())
        .map(|it| (it.needs_assert_buffer, it.barriers))
        .collect();
    assert_eq!(needs, [(true, 3), (false, 0)]);
}
