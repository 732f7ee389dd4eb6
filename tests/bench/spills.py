"""Prints the best time, in seconds, of reading each kernel's spill size: with zebin, then with pyelftools."""

import sys
import timeit

import yaml
from elftools.elf.elffile import ELFFile

import zebin


def with_zebin(path):
    return [kernel.spill_bytes for module in zebin.open(path) for kernel in module.kernels]


def with_pyelftools(path):
    with open(path, "rb") as file:
        zeinfo = yaml.load(ELFFile(file).get_section_by_name(".ze_info").data(), Loader=yaml.CSafeLoader)
    kernels = (kernel for kernel in zeinfo["kernels"] if kernel["name"] != "Intel_Symbol_Table_Void_Program")
    return [kernel["execution_env"].get("spill_size", 0) for kernel in kernels]


module_path = sys.argv[1]
assert with_zebin(module_path) == with_pyelftools(module_path)
for read, repeat in [(with_zebin, 200), (with_pyelftools, 5)]:
    print(min(timeit.repeat(lambda read=read: read(module_path), number=1, repeat=repeat)))
