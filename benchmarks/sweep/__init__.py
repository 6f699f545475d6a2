"""Every public feature, through every interface, on shapes of input that nothing was tuned to.

Each module ``area_NAME.py`` lists the `Case` values of some packages in ``CASES``.
"""
