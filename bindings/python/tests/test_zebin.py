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
