import ast
import pathlib
import re
import subprocess
import sys
import threading

import pytest

import zebin

ROOT = pathlib.Path(__file__).parents[3]
BIN = ROOT / "fixtures" / "bin"
FAT = BIN / "vector.fat.26.27.ar"
ZEINFO = {"kernels": [{"name": "k", "execution_env": {"simd_size": 16, "grf_count": 128}}]}


@pytest.mark.parametrize("source", [FAT, str(FAT), FAT.read_bytes(), memoryview(b"host" + FAT.read_bytes())], ids=type)
def test_open_takes_paths_bytes_and_containers(source):
    found = [
        (module.device, kernel.name, kernel.slm_bytes) for module in zebin.open(source) for kernel in module.kernels
    ]
    assert found[:3] == [("dg2-g10", "add", 0), ("dg2-g10", "reduce", 256), ("pvc", "add", 0)]


def test_attributes_match_the_json_and_the_stubs():
    (module,) = zebin.open(BIN / "pointers.dg2.26.27.bin")
    stubs = ast.parse((pathlib.Path(zebin.__file__).parent / "_native.pyi").read_text())
    for item in (module, module.kernels[0], module.functions[1]):
        (stub,) = (node for node in stubs.body if getattr(node, "name", "") == type(item).__name__)
        declared = {node.target.id for node in stub.body if isinstance(node, ast.AnnAssign)}
        assert set(item.to_dict()) <= declared and all(hasattr(item, name) for name in declared)
        for name, value in item.to_dict().items():
            assert name in ("kernels", "functions") or getattr(item, name) == value
    assert [kernel.needs_printf_buffer for kernel in module.kernels] == [True, False]
    assert module.kernels[1].signature.arguments[0].address_space == "global"
    assert [len(function.code) for function in module.functions] == [312, 928]
    assert not hasattr(module, "absent")


def test_errors_are_exceptions_and_damage_hides_nothing():
    good = (BIN / "vector.pvc.26.27.bin").read_bytes()
    for error, source in [
        (zebin.NotZebinError, BIN / "vector.spv"),
        (zebin.MalformedError, good[:200]),
        (FileNotFoundError, "absent"),
        (TypeError, 5),
    ]:
        with pytest.raises(error):
            zebin.open(source)
    with pytest.warns(UserWarning, match="past the end"):
        assert len(zebin.open(good + good[:200])) == 1


def test_check_diff_and_devices():
    result = zebin.check(FAT, device=["A770", "lnl-m"])
    assert not result.passed and [it.verdict for it in result.programs[0].verdicts] == ["native", "rejected"]
    assert zebin.check(FAT).passed
    assert zebin.check(FAT, max_slm=0).programs[0].modules[0].findings[0].code == "gate"
    (pvc,) = zebin.open(FAT, device="pvc")
    assert zebin.diff(FAT, pvc).regressed and not zebin.diff(pvc, BIN / "vector.pvc.26.27.bin").differs
    assert zebin.device("B580").ip_version == "20.1.0" and "lnl-m" in [it.name for it in zebin.devices("xe2")]
    with pytest.raises(zebin.NotFoundError):
        zebin.device("nonesuch")


def test_write_makes_a_module_and_refuses_a_bad_one():
    (old,) = zebin.open(BIN / "vector.pvc.26.27.bin")
    (new,) = zebin.open(zebin.write("pvc", {it.name: it.code for it in old.kernels}, old.zeinfo, iab_version=2))
    assert (new.zeinfo, new.iab_version, new.kernels[1].code) == (old.zeinfo, 2, old.kernels[1].code)
    for code, zeinfo, reason in [
        ({}, ZEINFO, "missing"),
        ({"x": b"1"}, ZEINFO, "no kernel"),
        ({}, {"kernel": []}, "kernels"),
    ]:
        with pytest.raises(zebin.Error, match=reason):
            zebin.write("pvc", code, zeinfo)


def test_long_work_releases_the_gil():
    library, started, interval = FAT.read_bytes() * 1000, threading.Event(), sys.getswitchinterval()
    worker = threading.Thread(target=lambda: (started.set(), results.append(zebin.open(library))))
    results = []
    # With no forced switches, this thread runs before the worker ends only if the worker lets go.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        started.wait()
        assert results == []
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    assert len(results[0]) == 3000


def test_the_manuals_examples_run():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "runtime.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        subprocess.run([sys.executable, "-c", example], cwd=ROOT, check=True)


def test_a_module_can_be_written_back_over_its_own_file(tmp_path):
    original = (BIN / "vector.pvc.26.27.bin").read_bytes()
    path = tmp_path / "k.bin"
    path.write_bytes(original)
    (module,) = zebin.open(path)
    with open(path, "wb") as file:
        file.write(bytes(module))
    assert path.read_bytes() == original


def test_a_large_library_is_not_held_and_its_change_is_an_error(tmp_path):
    original = (BIN / "vector.pvc.26.27.bin").read_bytes()
    path = tmp_path / "lib.so"
    with open(path, "wb") as file:
        file.seek(100 << 20)
        file.write(original * 2)
    first, second = zebin.open(path)
    assert bytes(first) == original
    path.write_bytes(b"")
    assert bytes(first) == original and second.kernels[1].slm_bytes == 256
    with pytest.raises(OSError, match="changed"):
        bytes(second)


def test_a_check_is_true_only_if_it_passed_with_the_chosen_driver():
    pointers = BIN / "pointers.dg2.26.27.bin"
    assert zebin.check(pointers, device="a770")
    assert not zebin.check(pointers, device="a770", driver="25.18")
    assert not zebin.check(pointers, max_spill=0)
    assert zebin.check(BIN / "library.bmg-g21.26.27.bin")
    assert not zebin.check(BIN / "library.bmg-g21.26.27.bin", api="opencl")


@pytest.mark.parametrize("name", ["pointers.dg2.26.27", "globals.bmg-g21.26.27", "vector.dg2.22.43"])
def test_write_keeps_relocations_data_functions_and_an_absent_note(name):
    (old,) = zebin.open(BIN / f"{name}.bin")
    plain = {kernel.name: bytes(bytearray(kernel.code)) for kernel in old.kernels}
    for new in (
        zebin.write(old.device, {kernel.name: kernel.code for kernel in old.kernels}, old.zeinfo),
        zebin.write(old.device, plain, old.zeinfo, base=old),
    ):
        (device,) = zebin.diff(old, new).devices
        assert device.kernels == [] and device.unchanged == len(old.kernels + old.functions)
        assert {change.field for change in device.changes} <= {"product_family", "gfx_core"}
        assert zebin.open(new)[0].iab_version == old.iab_version


def test_write_refuses_code_that_may_have_moved_away_from_its_relocations():
    (old,) = zebin.open(BIN / "pointers.dg2.26.27.bin")
    code = {kernel.name: kernel.code for kernel in old.kernels}
    code["dispatch"] = bytes(16) + code["dispatch"]
    with pytest.raises(zebin.Error, match="relocations"):
        zebin.write("dg2", code, old.zeinfo)


def test_stats_explains_a_kernel():
    (kernel,) = zebin.stats(BIN / "spill.bmg-g21.26.27.bin", kernel="spills", group_size=64, dot=True).kernels
    assert (kernel.instructions, kernel.spill_stores, kernel.spill_loads) == (1960, 253, 412)
    assert kernel.loops[0].spill_stores == 123
    assert 0 < kernel.peak_live_registers <= kernel.grf
    assert (kernel.occupancy, kernel.residency.group_size) == (1.0, 64)
    assert kernel.dot.startswith(f'digraph "{kernel.id}"')
    assert zebin.open(BIN / "spill.bmg-g21.26.27.bin", kernel=kernel.id)[0].kernels[0].demangled == "spills"
    with pytest.raises(zebin.Error):
        zebin.stats(FAT.read_bytes()[:-900])
