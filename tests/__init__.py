"""A regular package, so that no installed package named ``tests``, such as that of ppi-python, hides it."""
