"""Prints the best time of `zebin.stats` on one file, in seconds."""

import sys
import timeit

import zebin

print(min(timeit.repeat(lambda: zebin.stats(sys.argv[1]), number=1, repeat=9)))
