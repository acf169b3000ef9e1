"""The worst case of a subset's majority vote, and the search for the subset with the lowest (PGMV).

Mazzetto, Sam, Park, Upfal and Bach, "Semi-Supervised Aggregation of Dependent Weak Supervision Sources With
Performance Guarantees", AISTATS 2021.
"""
