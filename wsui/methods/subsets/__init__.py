"""The worst case of a subset's majority vote, and the search for the subset with the lowest (PGMV).

Mazzetto, Sam, Park, Upfal and Bach, "Semi-Supervised Aggregation of Dependent Weak Supervision Sources With
Performance Guarantees", AISTATS 2021.

A literal search of 51 sources solves about 100,000 programs. ``screen``, ``closed_form``, ``lower_bounds`` and ``bulk``
are shortcuts that leave its result as it is, and the tests hold each against a solver. What each saves, on AwA2 tasks
with 16 to 41 sources, is measured by ``python -m tests.benchmarks.bench_pgmv_shortcuts``.
"""
