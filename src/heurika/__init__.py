"""A workbench for solvers and bots that work against a clock."""
