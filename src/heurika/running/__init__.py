"""Processes and their limits, judges, the scheduler and its workers."""
